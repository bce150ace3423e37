"""Makes each item's changed copies: of its text, and of its pictures."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from random import Random
from typing import Any, NamedTuple, TypedDict

import regex

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item, Kind
from parakh.corpus.languages import known_languages
from parakh.corpus.nested import Picture, Variant
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored
from parakh.corpus.text import HANDLE, HASHTAG, sentences, without_links, words
from parakh.curation.clean import statement
from parakh.curation.variants.attacks import ATTACKS, attack
from parakh.curation.variants.identity import new_variant, seed_of
from parakh.curation.variants.meaning import keeps_facts, unchanged_share
from parakh.curation.variants.rewriting import Rewriter, Sentence

# A model would mangle handles, tags, emoji and the marks that stand for personal details.
_NOT_PROSE = regex.compile(rf"{HANDLE.pattern}|{HASHTAG.pattern}|\[[A-Z]+\]|\p{{So}}+|\s{{2,}}")
_SENTENCE_WORDS = range(4, 61)
_LEAST_UNCHANGED = 0.5


class Parent(TypedDict):
    id: str
    revision: str
    kind: Kind
    title: str | None
    text: str
    language: str | None
    """None where the text is not in its language's own script, which models need."""
    is_real: bool
    held_out: bool
    images: list[Picture]


class _Job(NamedTuple):
    parent: Parent
    variant: Variant
    findings: Findings


class Copies(ItemStep[Parent]):
    name = "augment"
    needs = ("clean", "language", "images", "dedup", "label", "split")
    uses = ("claims",)
    outputs = ("variants", "variants_revision")
    batch_size = 64
    essential = False
    threaded = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._rewriter = Rewriter(corpus)
        # First, because an attacked or rewritten address could no longer be recognised.
        self._scrub = Scrubber.of(corpus)

    def measured_with(self) -> object:
        return (
            self.settings.seed,
            self.settings.augment,
            self.settings.release.public_handles,
            self._rewriter.depends_on(),
        )

    def files(self, corpus: Corpus, numbers: Sequence[int]) -> set[str]:
        return {file for stored in self.stored(corpus, numbers).values() for file in stored.findings.get("details", ())}

    def select(self, item: Item) -> Parent | None:
        if item.reason or not item.label or not item.split:
            return None
        known = known_languages().get(item.language or "")
        return Parent(
            id=item.id,
            revision=item.revision,
            kind=item.kind,
            title=item.title,
            text=item.text,
            language=item.language if known and known.script == item.script else None,
            is_real=item.label == "real",
            held_out=item.split != "train",
            images=item.images,
        )

    def attach(self, corpus: Corpus, selected: Parent) -> tuple[Parent, list[bytes]]:
        scrubbed: Any = {
            name: self._scrub(text) for name in ("title", "text") if (text := str(selected.get(name) or ""))
        }
        pictures = selected["images"] if self.settings.augment.pictures else []
        return selected | scrubbed, [corpus.pictures.read(picture["sha256"]) for picture in pictures]

    def measure(self, inputs: list[tuple[Parent, list[bytes]]]) -> list[Findings]:
        results: list[Findings] = [{"variants": [], "variants_revision": parent["revision"]} for parent, _ in inputs]
        for_models: dict[tuple[str, str], list[_Job]] = defaultdict(list)
        for (parent, files), findings in zip(inputs, results, strict=True):
            for method in self._text_methods(parent):
                job = _Job(parent, self._variant(parent, method), findings)
                if method in ATTACKS:
                    self._attack(job)
                else:
                    for_models[method, parent["language"] or ""].append(job)
            if files:
                self._edit_pictures(parent, files, findings)
        for (method, language), jobs in for_models.items():
            try:
                self._rewrite(method, language, jobs)
            except ModelUnavailableError as error:
                for job in jobs:
                    job.findings.setdefault("pending", str(error))
        for findings in results:
            findings["variants"].sort(key=lambda variant: variant["augmentation"])
        return results

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        before = self.stored(corpus, list(results))
        for number, result in results.items():
            files = {corpus.pictures.add(content) for content in result.findings.pop("files", ())}
            # Those of earlier settings stay listed, so that `purge` finds them.
            files.update(before[number].findings.get("details", ()) if number in before else ())
            if files:
                result.findings["details"] = sorted(files)
        super().commit(corpus, items, results)

    def _variant(self, parent: Parent, method: str) -> Variant:
        return new_variant(self.settings, parent["id"], method, "adversarial" if parent["held_out"] else "augmented")

    def _text_methods(self, parent: Parent) -> Iterator[str]:
        chosen, random = self.settings.augment, Random(seed_of(self.settings, parent["id"], "methods"))
        language = parent["language"]
        listed = dict.fromkeys(chosen.adversarial if parent["held_out"] else chosen.training)
        unfit = ("vowel_signs", "romanisation") if language in (None, "en") else ()
        methods = [
            one for one in listed if (one not in unfit if one in ATTACKS else self._rewriter.offers(one, language))
        ]
        yield from methods if parent["held_out"] else random.sample(methods, min(chosen.per_item, len(methods)))
        is_chosen = chosen.synthetic and parent["is_real"] and random.random() < chosen.synthetic.share
        if is_chosen and self._rewriter.offers("generation", language):
            yield "generation"

    def _attack(self, job: _Job) -> None:
        method, seed, share = job.variant["augmentation"], job.variant["seed"], self.settings.augment.word_share
        before = job.parent["title"] or "", job.parent["text"]
        title, text = after = [attack(method, one, seed, share) for one in before]
        similarity = unchanged_share("\n".join(before), "\n".join(after))
        if similarity >= _LEAST_UNCHANGED and keeps_facts("\n".join(before), "\n".join(after)):
            _keep(job, title, text, similarity)

    def _rewrite(self, method: str, language: str, jobs: list[_Job]) -> None:
        chosen = [self._sentences(job) for job in jobs]
        wanted = [Sentence(text, job.variant["seed"]) for job, some in zip(jobs, chosen, strict=True) for text in some]
        outputs = iter(self._rewriter.rewrite(method, wanted, language) if wanted else ())
        for job, some in zip(jobs, chosen, strict=True):
            rewritten = {old: new for old in some if (new := next(outputs))}
            title, text = job.parent["title"] or "", job.parent["text"]
            for old, new in rewritten.items():
                title, text = title.replace(old, new.text, 1), text.replace(old, new.text, 1)
            if method == "generation":
                job.variant["synthetic"] = True
            if rewritten:
                _keep(job, title, text, min(new.similarity for new in rewritten.values()))

    def _sentences(self, job: _Job) -> list[str]:
        """The headline and a few sentences. A generated fake changes the opening, where the claim is."""
        title, body = (
            [
                one
                for piece in _NOT_PROSE.split(without_links(text))
                for one in sentences(piece)
                if len(words(one)) in _SENTENCE_WORDS
            ]
            for text in (job.parent["title"] or "", job.parent["text"])
        )
        if job.variant["augmentation"] == "generation":
            return list(dict.fromkeys(title + body[:1]))
        some = Random(job.variant["seed"]).sample(body, min(self.settings.augment.sentences, len(body)))
        return list(dict.fromkeys(title + some))

    def _edit_pictures(self, parent: Parent, files: list[bytes], findings: Findings) -> None:
        from parakh.curation.variants.pictures import edited

        method = Random(seed_of(self.settings, parent["id"], "pictures")).choice(self.settings.augment.pictures)
        variant = self._variant(parent, method)
        edits = [edited(content, method, variant["seed"]) for content in files]
        fields: list[Any] = [{**changes, "sha256": sha256(content).hexdigest()} for content, changes in edits]
        variant["images"] = [picture | changes for picture, changes in zip(parent["images"], fields, strict=True)]
        findings["variants"].append(variant)
        findings["files"] = [content for content, _ in edits]


def _keep(job: _Job, title: str, text: str, similarity: float) -> None:
    parent = job.parent
    if (title, text) != (parent["title"] or "", parent["text"]):
        texts = {"title": title or None, "text": text, "statement": statement(parent["kind"], title, text)}
        job.findings["variants"].append({**job.variant, **texts, "similarity": round(similarity, 3)})
