"""What every variant starts from: its id, its seed, and whether people will check it."""

from typing import Literal

from parakh.corpus.item import item_id
from parakh.corpus.nested import Variant
from parakh.corpus.settings import Settings

_SEEDS = 1 << 31


def seed_of(settings: Settings, parent: str, method: str) -> int:
    """Nothing but these three decides it, so a variant does not depend on its batch or on the rest of the corpus."""
    return int(item_id(parent, method, str(settings.seed)), 16) % _SEEDS


def new_variant(
    settings: Settings, parent: str, method: str, config: Literal["augmented", "adversarial", "misaligned"]
) -> Variant:
    return Variant(
        id=item_id(parent, method),
        config=config,
        augmentation=method,
        seed=seed_of(settings, parent, method),
        spot_check=seed_of(settings, parent, f"spot check {method}") < settings.augment.spot_check * _SEEDS,
    )
