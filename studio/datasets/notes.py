"""What an import skipped, changed or assumed, counted and with its places."""

from dataclasses import dataclass

from studio.core.language.text import counted

PLACES_KEPT = 1_000


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    count: int = 0
    """How often it happened. 0 for a remark on the whole file."""
    places: tuple[str, ...] = ()

    def line(self, places: int = 3) -> str:
        if not self.count:
            return self.text
        shown = list(self.places[:places])
        if shown and self.count > len(shown):
            shown.append(f"and {counted(self.count - len(shown), 'other')}")
        return f"{self.text}: {self.count:,}" + (f" ({', '.join(shown)})" if shown else "")


class Notes:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._places: dict[str, list[str]] = {}

    def add(self, text: str, place: str) -> None:
        self._counts[text] = self._counts.get(text, 0) + 1
        places = self._places.setdefault(text, [])
        if len(places) < PLACES_KEPT:
            places.append(place)

    def remark(self, text: str) -> None:
        self._counts.setdefault(text, 0)

    def adopt(self, other: "Notes", source: str) -> None:
        for text, count in other._counts.items():
            self._counts[f"{source}: {text}"] = count
            self._places[f"{source}: {text}"] = other._places.get(text, [])

    def all(self) -> tuple[Note, ...]:
        return tuple(
            Note(text, count, tuple(self._places.get(text, ())))
            for text, count in self._counts.items()
        )
