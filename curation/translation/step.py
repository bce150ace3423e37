"""The `translate` step: English for each item, its back-translation, and the gate's decision."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.models import chosen_models, model_name
from parakh.corpus.runner import Runner
from parakh.corpus.steps import ItemStep, StepReport, digest
from parakh.curation.clean import plain_text
from parakh.curation.neural.calibration import calibration, coverage_notes, nli_covers
from parakh.curation.neural.nli import load_nli
from parakh.curation.neural.runtime import identity
from parakh.curation.translation import gate
from parakh.curation.translation.translator import Translator
from parakh.curation.transliteration.model import in_own_script, romanised


class Request(TypedDict):
    id: str
    language: str
    romanised: str | None
    text: str
    given: tuple[str, str | None] | None
    """An imported translation and its back-translation."""
    key: str
    """A hash of the text and its translator."""
    earlier: NotRequired[Findings]


class Translate(ItemStep[Request]):
    name = "translate"
    needs = ("clean", "language", "dedup")
    uses = ("claims",)
    outputs = ("text_en", "back_translation", "translation_status", "translation")
    batch_size = 64
    essential = False
    threaded = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._embedder, self._nli = chosen_models(corpus).embedder, chosen_models(corpus).contradiction_model
        self._translator = Translator(corpus)
        self._engines = {code: self._translator.depends_on(code) for code in self.settings.languages}
        self._checked: set[str] = set()
        self._held: set[int] = set()

    def measured_with(self) -> object:
        return identity(self._embedder), calibration(self._embedder).weak, identity(self._nli)

    def depends_on(self) -> object:
        poor = list(map(self._translator.poor_way_back, self._engines))
        return self.measured_with(), self._engines, poor, self.settings.translation.gate, calibration(self._embedder)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = super().update(runner, changed)
        report.notes += coverage_notes(self._embedder, self._checked, "the gate's check of meaning is unreliable there")
        if self._held:
            remedy = "`parakh annotate push --queue translations` sends them to a reader"
            report.notes.append(f"The gate doubts {len(self._held):,} of the translations that it checked: {remedy}.")
        return report

    def select(self, item: Item) -> Request | None:
        unwanted = item.reason or item.kind == "factcheck"
        if not item.language or item.language == "en" or (unwanted and not item.given_text_en):
            return None
        return Request(
            id=item.id,
            language=item.language,
            romanised=romanised(item),
            text=item.text,
            given=(item.given_text_en, item.given_back_translation) if item.given_text_en else None,
            key="" if item.given_text_en else digest(item.text, item.language, self._engines.get(item.language)).hex(),
        )

    def attach(self, corpus: Corpus, selected: Request) -> Request:
        """A translation that is only to be measured again, as for a new embedder, is not made again."""
        for stored in self.stored(corpus, list(corpus.store.numbers([selected["id"]]).values())).values():
            if selected["key"] and stored.findings.get("details", {}).get("key") == selected["key"]:
                return {**selected, "earlier": stored.findings}
        return selected

    def measure(self, inputs: list[Request]) -> list[Findings]:
        results = self._translated(inputs)
        done = [(request, result) for request, result in zip(inputs, results, strict=True) if "text_en" in result]
        translations = [_to_check(request, result) for request, result in done]
        for (request, result), translation in zip(done, translations, strict=True):
            result["details"] = {"key": request["key"], **gate.measure(translation)}
        try:
            self._add_meaning(translations, [result["details"] for _, result in done])
        except ModelUnavailableError as error:
            for _, result in done:
                result["pending"] = str(error)
        return results

    def decide(self, item: Item, measured: Findings) -> Findings:
        details, language = measured["details"], item.language or ""
        limits, poor = self.settings.translation.gate, self._translator.poor_way_back(language)
        reasons = gate.reasons(details, language, limits, calibration(self._embedder))
        advice = gate.reasons_of_the_way_back(details, limits)
        if not poor or poor != measured["translation"].get("back_engine"):
            reasons, advice = reasons + advice, []
        complete = "agreement" in details["scores"]
        if complete:
            self._checked.add(language)
        if reasons:
            self._held.add(item.number)
        verdict = {"scores": details["scores"], "reasons": reasons, "advice": advice}
        return {
            "translation_status": "review" if reasons else "accepted" if complete else "pending",
            "translation": measured["translation"] | verdict | {"embedder": model_name(self._embedder)},
        }

    def _add_meaning(self, translations: list[gate.Translation], details: list[gate.Measurements]) -> None:
        """The scores come last, so a translation that has them has been through every check."""
        from parakh.curation.neural.embedder import load_embedder

        if not translations:
            return
        embed = load_embedder(self._embedder, self.settings.workers)
        covered = [place for place, one in enumerate(translations) if nli_covers(self._nli, one.language)]
        judged = gate.judged_negations(lambda pairs: load_nli(self._nli)(pairs), [translations[one] for one in covered])
        for place, negations in zip(covered, judged, strict=True):
            details[place]["negations"] = negations
        all_scores = gate.meaning_scores(embed, translations, calibration(self._embedder))
        for found, scores in zip(details, all_scores, strict=True):
            found["scores"] |= scores

    def _translated(self, requests: list[Request]) -> list[Findings]:
        results: dict[int, Findings] = {}
        new: dict[str, list[int]] = {}
        for place, request in enumerate(requests):
            if given := request["given"]:
                results[place] = _findings(plain_text(given[0]), plain_text(given[1] or "") or None, "imported", None)
            elif "earlier" in request:
                results[place] = dict(request["earlier"])
            else:
                new.setdefault(request["language"], []).append(place)
        for language, places in new.items():
            results.update(zip(places, self._round_trips([requests[place] for place in places], language), strict=True))
        return [results[place] for place in range(len(requests))]

    def _round_trips(self, requests: list[Request], language: str) -> list[Findings]:
        try:
            there, back = self._translator.engine(language, "en"), self._translator.engine("en", language)
            trips = self._translator.round_trip([_native(request, request["text"]) for request in requests], language)
        except ModelUnavailableError as error:
            return [{"pending": str(error)} for _ in requests]
        return [_findings(*trip, there.name, there.licence, back_engine=back.name) for trip in trips]


def _findings(english: str, back: str | None, engine: str, licence: str | None, **more: Any) -> Findings:
    return {"text_en": english, "back_translation": back, "translation": {"engine": engine, "licence": licence, **more}}


def _to_check(request: Request, result: Findings) -> gate.Translation:
    back = result["back_translation"]
    return gate.Translation(
        request["language"], _native(request, request["text"]), result["text_en"], back and _native(request, back)
    )


def _native(request: Request, text: str) -> str:
    return in_own_script(text, request["romanised"])
