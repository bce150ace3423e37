"""An annotation's result, as Label Studio sends it. Its API takes any result at all, so nothing here is trusted."""

from collections.abc import Mapping
from typing import Any


class UnreadableError(Exception):
    """Its message is the reason for setting the vote aside."""


class Form:
    def __init__(self, result: Any, data: Mapping[str, Any]) -> None:
        self.data = data
        self._values: dict[str, list[dict[str, Any]]] = {}
        for part in result if isinstance(result, list) else ():
            if isinstance(part, dict) and isinstance(part.get("value"), dict):
                self._values.setdefault(str(part.get("from_name")), []).append(part["value"])

    def choice[Meaning](self, name: str, meanings: Mapping[str, Meaning]) -> Meaning:
        chosen = self._listed(name, "choices")
        if len(chosen) != 1 or chosen[0] not in meanings:
            raise UnreadableError("unknown_label" if chosen else "no_label")
        return meanings[chosen[0]]

    def optional_choice[Meaning](self, name: str, meanings: Mapping[str, Meaning]) -> Meaning | None:
        return self.choice(name, meanings) if self._listed(name, "choices") else None

    def text(self, name: str) -> str:
        return "\n".join(self._listed(name, "text")).strip()

    def rating(self, name: str, highest: int) -> int:
        given = [value.get("rating") for value in self._values.get(name, ())]
        if len(given) != 1 or given[0] not in range(1, highest + 1):
            raise UnreadableError("unknown_label" if given else "no_label")
        return int(given[0])  # type: ignore[arg-type]

    def spans[Meaning](self, name: str, text: str, meanings: Mapping[str, Meaning]) -> list[tuple[int, int, Meaning]]:
        """In code points. One that does not lie in the text is left out."""
        return sorted(
            (start, end, meanings[label])
            for value in self._values.get(name, ())
            if type(start := value.get("start")) is int and type(end := value.get("end")) is int
            if 0 <= start < end <= len(text)
            for label in _strings(value.get("labels"))
            if label in meanings
        )

    def _listed(self, name: str, key: str) -> list[str]:
        return [entry for value in self._values.get(name, ()) for entry in _strings(value.get(key))]


def _strings(value: object) -> list[str]:
    return [str(entry) for entry in (value if isinstance(value, list) else [value]) if entry is not None]
