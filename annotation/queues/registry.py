"""The queues by name, in the order in which a push serves them."""

from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.explanations import Explanations
from parakh.annotation.queues.labels import Labels
from parakh.annotation.queues.queue import Queue
from parakh.annotation.queues.spot_checks import SpotChecks
from parakh.annotation.queues.translations import Translations

QUEUES: dict[str, type[Queue]] = {
    queue.name: queue for queue in (Labels, Adjudication, Translations, SpotChecks, Explanations)
}
