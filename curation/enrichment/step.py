"""The `enrich` step. Of its parts, only the topic needs a model."""

from parakh.corpus.steps import CompositeStep
from parakh.curation.enrichment.part import LAYER, Part
from parakh.curation.enrichment.photo_uses import PhotoUses
from parakh.curation.enrichment.pictures import Pictures
from parakh.curation.enrichment.texts import Texts
from parakh.curation.enrichment.topics import Topic
from parakh.curation.stories.traced_photos import TracedPhotos


class Enrich(CompositeStep):
    name = LAYER
    needs = Topic.needs
    uses = Part.uses
    outputs = (*Texts.outputs, *Pictures.outputs, *Topic.outputs)
    parts = (Texts, PhotoUses, TracedPhotos, Pictures, Topic)
