"""The `language` step: each item's language and script, and whether that language is wanted."""

from functools import cached_property
from hashlib import sha256

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.steps import ItemStep
from parakh.corpus.text import titled
from parakh.curation.language.identify import identify
from parakh.curation.language.model import BUNDLED_MODEL


class Identify(ItemStep[tuple[str, str | None]]):
    name = "language"
    needs = ("clean",)
    outputs = ("language", "script", "code_mixed")

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        chosen = self.settings.language.model
        self._model_path = (corpus.root / chosen).resolve() if chosen else BUNDLED_MODEL

    def select(self, item: Item) -> tuple[str, str | None] | None:
        # A claim's title, where it has one, is the fact-checker's wording and may be in another language.
        text = item.text if item.kind == "claim" else titled(item.title, item.text)
        return (text, item.declared_language) if text else None

    def measured_with(self) -> object:
        return self._model_digest, self.settings.language.min_confidence

    def measure(self, inputs: list[tuple[str, str | None]]) -> list[Findings]:
        return [self._findings(text, declared) for text, declared in inputs]

    def decided_with(self) -> object:
        return sorted(self.settings.languages)

    def decide(self, item: Item, measured: Findings) -> Findings:
        # An item has a language before this step only if the curator gave it one.
        return {"drop": None if (item.language or measured["language"]) in self.settings.languages else "language"}

    def _findings(self, text: str, declared: str | None) -> Findings:
        found = identify(text, declared, self._model_path, self.settings.language.min_confidence)
        details = {"confidence": found.confidence}
        return {"language": found.language, "script": found.script, "code_mixed": found.code_mixed, "details": details}

    @cached_property
    def _model_digest(self) -> str:
        """A hash of the model's content. A large one is known by its size and its opening."""
        try:
            with self._model_path.open("rb") as model:
                return f"{self._model_path.stat().st_size} {sha256(model.read(4_000_000)).hexdigest()}"
        except OSError as error:
            raise ParakhError(
                f"Cannot read the language model {self._model_path}: {error.strerror}. "
                "Correct `model` under [language], or remove it to use Parakh's own."
            ) from None
