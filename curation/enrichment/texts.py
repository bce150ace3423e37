"""What is added to a text with no model: its places and its normalised form."""

from parakh.corpus.item import Findings, Item
from parakh.corpus.personal.finder import without_details
from parakh.corpus.text import fold, loose, titled, words
from parakh.curation.enrichment.part import Part
from parakh.curation.enrichment.places import places_in
from parakh.curation.transliteration.model import in_own_script
from parakh.curation.wording import prose, stop_words

Text = tuple[str | None, str, str]
"""A title, a text and their language."""


class Texts(Part[Text]):
    name = "places"
    outputs = ("places", "normalised_text")

    def select(self, item: Item) -> Text | None:
        return None if item.reason or not item.language else (item.title, item.text, item.language)

    def measure(self, inputs: list[Text]) -> list[Findings]:
        return [
            {"places": places_in(titled(title, text)), "normalised_text": normalised(text, language)}
            for title, text, language in inputs
        ]


def normalised(text: str, language: str) -> str:
    """Folded words in the language's own script, without links, personal details, emoji or stop words."""
    unwanted = stop_words(language)
    found = words(fold(in_own_script(prose(without_details(text)), language)))
    return " ".join(word for word in found if loose(word) not in unwanted)
