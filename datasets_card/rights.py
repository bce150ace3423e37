"""What a public release may hold of each item."""

from collections.abc import Mapping
from functools import cached_property

from parakh.corpus.fields import Field, ShareLevel, allows
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row


class Rights:
    def __init__(self, corpus: Corpus, fields: Mapping[str, Field], public: bool) -> None:
        self._corpus, self._public = corpus, public
        self._levels: dict[str, ShareLevel | None] = {}
        self._withheld: dict[str, Row] = {
            share: {name: field.empty for name, field in fields.items() if not allows(share, field.share)}
            for share in ("links", "statement")
        }

    def share(self, source: str, number: int | None = None) -> ShareLevel:
        """Of an item, or of a source's items as a rule."""
        if not self._public:
            return "text"
        if stated := self.stated(source):
            return stated
        if number in self._private_items:
            return "none"
        known = self._corpus.source(source)
        return "statement" if known and known.addresses and known.kind != "social" else "links"

    def stated(self, source: str) -> ShareLevel | None:
        if source not in self._levels:
            self._levels[source] = known.share if (known := self._corpus.source(source)) else None
        return self._levels[source]

    def restricted(self, row: Row, share: ShareLevel) -> Row:
        """What the source allows, and nothing derived from the rest."""
        return row if share == "text" else row | self._withheld[share] | {"share": share}

    @cached_property
    def _private_items(self) -> set[int]:
        """Such as the messages of a chat, which nobody published."""
        store = self._corpus.store
        records = store.layer("record", store.with_layer("record", holding="share"))
        return {number for number, (record, _) in records.items() if record.get("share") == "none"}
