"""The kinds of question that people are asked."""

from annotation.queues.adjudication import Adjudication
from annotation.queues.explanations import Explanations
from annotation.queues.labels import Labels
from annotation.queues.queue import Queue
from annotation.queues.spot_checks import SpotChecks
from annotation.queues.translations import Translations

QUEUES: dict[str, type[Queue]] = {
    queue.name: queue for queue in (Labels, Adjudication, Translations, SpotChecks, Explanations)
}
