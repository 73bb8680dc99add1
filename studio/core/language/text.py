"""Making text from outside fit to store and score."""

from collections.abc import Sequence


def well_formed(text: str) -> str:
    """The text with each lone surrogate, which UTF-8 cannot hold, replaced by U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def counted(number: int, noun: str, plural: str = "") -> str:
    """For example "1 turn" or "1,200 turns"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], joiner: str = "and", most: int = 6) -> str:
    """For example “a”, “b” and “c”: each on one line, and cut short where it is long."""
    shown = [" ".join(item.split()) for item in items[:most]]
    shown = [f"“{item if len(item) <= 80 else item[:79] + '…'}”" for item in shown]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def dollars(amount: float) -> str:
    """Never rounds a real cost down to nothing."""
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:.4f}".removesuffix("00") if 0 < amount < 0.1 else f"${amount:,.2f}"


def rough_dollars(amount: float) -> str:
    """For an estimate, whose third digit would promise too much."""
    if amount < 0.01:
        return dollars(float(f"{amount:.1g}"))
    rounded = float(f"{amount:.2g}")
    return f"${rounded:,.{0 if rounded >= 10 else 2}f}"


def duration(seconds: float) -> str:
    """Roughly, as a person would say it."""
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    return f"{seconds / 3600:,.1f} hours"
