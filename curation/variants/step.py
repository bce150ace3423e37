"""The `augment` step. It follows the split, so a variant can only ever lie where its parent does."""

from parakh.corpus.steps import CompositeStep
from parakh.curation.variants.copies import Copies
from parakh.curation.variants.misalignment import Misalignment


class Augment(CompositeStep):
    name = Copies.name
    needs = Copies.needs
    uses = (*Copies.uses, *Misalignment.uses)
    outputs = (*Copies.outputs, *Misalignment.outputs)
    parts = (Copies, Misalignment)
