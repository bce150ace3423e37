"""One part of enrichment. The parts share a layer but keep their own keys, so that none waits for or redoes another."""

from collections.abc import Mapping, Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored

LAYER = "enrich"


class Part[Input](ItemStep[Input]):
    needs: tuple[str, ...] = ("clean", "language", "images", "dedup")
    uses: tuple[str, ...] = ("claims",)
    essential = False

    @property
    def layer(self) -> str:
        """It holds the part's `outputs`, and its other findings under `details`."""
        return LAYER

    def stored(self, corpus: Corpus, numbers: Sequence[int]) -> dict[int, Stored]:
        found = {}
        for number, (layer, _) in corpus.store.layer(LAYER, numbers).items():
            if own := layer["details"].get(self.name):
                key = own.pop("key")
                shown = {name: layer[name] for name in self.outputs if name in layer}
                found[number] = Stored(own | shown, key and bytes.fromhex(key))
        return found

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        before = corpus.store.layer(LAYER, results)
        layers: dict[int, Findings] = {}
        for number, (findings, key) in results.items():
            layer = before[number].findings if number in before else {"details": {}}
            layer = {name: value for name, value in layer.items() if name not in self.outputs}
            layer |= {name: findings[name] for name in self.outputs if name in findings}
            own = {name: value for name, value in findings.items() if name not in self.outputs}
            layer["details"][self.name] = {**own, "key": key and key.hex()}
            layer["error"] = next((part["error"] for part in layer["details"].values() if "error" in part), None)
            layers[number] = layer
        corpus.store.save(LAYER, layers)
