"""The light and dark colours that the window and the reports share."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Colors:
    dark: bool
    window: str
    sidebar: str
    surface: str
    """Cards, fields, tables and charts."""
    sunken: str
    hover: str
    border: str
    outline: str
    """The stronger edge of a control."""
    text: str
    muted: str
    faint: str
    """Too weak for text that must be read: placeholders and what is disabled."""
    accent: str
    accent_hover: str
    accent_soft: str
    accent_text: str
    on_accent: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    bad: str
    bad_soft: str
    mark: str
    """Behind the words that broke a rule."""
    series: tuple[str, ...]
    """After Okabe and Ito's colour-blind-safe set, with yellow and black moved to stay visible."""

    def of_series(self, index: int) -> str:
        return self.series[index % len(self.series)]

    def hollow(self, index: int) -> bool:
        """Once the colours have run out and begin again, marks and bars are hollow."""
        return bool(index // len(self.series) % 2)


HOT, COLD = "#c2410c", "#0b6aa8"
"""The ends of a heat map's scale, in both themes."""

LIGHT = Colors(
    dark=False,
    window="#f7f8fa",
    sidebar="#eff1f5",
    surface="#ffffff",
    sunken="#eef0f4",
    hover="#e8eaf0",
    border="#e1e4ea",
    outline="#cbd0da",
    text="#1b1e26",
    muted="#5b6271",
    faint="#8d94a2",
    accent="#4f5be0",
    accent_hover="#424dcb",
    accent_soft="#e3e6fc",
    accent_text="#3f4ac9",
    on_accent="#ffffff",
    good="#0d7350",
    good_soft="#ddf3e9",
    warning="#875700",
    warning_soft="#fcf0d5",
    bad="#b92d2b",
    bad_soft="#fde7e5",
    mark="#ffcdc6",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3b3f4a", "#8f8a1f"),
)

DARK = Colors(
    dark=True,
    window="#16181d",
    sidebar="#111317",
    surface="#1e2128",
    sunken="#272b34",
    hover="#2a2e38",
    border="#2c303a",
    outline="#3e4451",
    text="#e7e9ee",
    muted="#a0a7b5",
    faint="#6f7787",
    accent="#5a65e6",
    accent_hover="#4f5be0",
    accent_soft="#292d52",
    accent_text="#a6aeff",
    on_accent="#ffffff",
    good="#5fd3a3",
    good_soft="#173629",
    warning="#eebd5c",
    warning_soft="#3a2f15",
    bad="#ff8f87",
    bad_soft="#422223",
    mark="#7a2f2d",
    series=("#3d9be0", "#f0803c", "#22bd91", "#dd8fbb", "#f2b632", "#a5dcf7", "#d5d8df", "#f0e442"),
)
