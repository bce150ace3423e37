"""The `enrich` step. Of its parts, only the topic needs a model."""

from corpus.steps import CompositeStep
from curation.enrichment.part import LAYER, Part
from curation.enrichment.photo_uses import PhotoUses
from curation.enrichment.pictures import Pictures
from curation.enrichment.texts import Texts
from curation.enrichment.topics import Topic


class Enrich(CompositeStep):
    name = LAYER
    needs = Part.needs
    parts = (Texts, PhotoUses, Pictures, Topic)
