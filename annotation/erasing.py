"""Takes purged items off Label Studio: at once on the workspace's own server, and at the next contact on another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from parakh.annotation.ledger import Ledger
from parakh.annotation.queues.labels import without_evidence
from parakh.annotation.queues.spot_checks import SpotChecks, variants
from parakh.annotation.studio.database import ServerDatabase, server_database
from parakh.annotation.studio.installation import DATABASE
from parakh.annotation.studio.projects import PICTURES
from parakh.annotation.studio.server import FOLDER
from parakh.annotation.tables.assignments import Assignment
from parakh.annotation.tables.projects import Project
from parakh.annotation.tasks import assignment_of, fingerprint
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item


def erase(corpus: Corpus, numbers: Sequence[int]) -> None:
    ledger = Ledger(corpus.db)
    if not ledger.projects.all():
        return
    items = list(corpus.store.items(numbers))
    ids = {item.id for item in items}
    questions = ledger.questions.of_items(numbers)
    tasks = [*(one for question in questions for one in question.assignments), *_showing_pictures_of(corpus, ids)]
    ledger.withdraw(tasks)
    ledger.questions.delete(questions)
    withdraw_purged_pictures(corpus, items)
    quoting = {one.number: one for one in ledger.assignments.quoting(ids)}

    own: set[int] = set()
    if (corpus.root / FOLDER / DATABASE).exists():
        with server_database(corpus.root / FOLDER) as database:
            for project in filter(database.has, ledger.projects.all()):
                own.add(project.number)
                _erase_from(database, project, ledger, quoting)
            if tasks or quoting:
                database.remove_traces()
    # These stay open, so they are sent again without that fact-check.
    ledger.withdrawals.add(one for one in quoting.values() if one.project not in own)


def withdraw_purged_pictures(corpus: Corpus, purging: Sequence[Item] = ()) -> None:
    """The uploads of these items, and those whose files a purge has deleted, unless another item's task shows them."""
    ledger = Ledger(corpus.db)
    theirs = set(_pictures(purging))
    uploaded = {upload.sha256 for upload in ledger.uploads.all()}
    if purged := {digest for digest in uploaded if digest in theirs or not corpus.pictures.path(digest).exists()}:
        asked = list(corpus.store.items(ledger.questions.items()))
        donors = {pair["donor"] for item in asked for pair in item.misaligned} - {item.id for item in purging}
        lenders = corpus.store.items(list(corpus.store.numbers(donors).values()))
        ledger.uploads.withdraw(purged.difference(_pictures([*asked, *lenders])))


def awaiting_erasure(corpus: Corpus) -> str | None:
    """A sentence for the curator, if the server still holds something that was purged or taken back."""
    ledger = Ledger(corpus.db)
    tasks, pictures = sum(map(len, ledger.withdrawals.by_project().values())), len(ledger.uploads.withdrawn())
    if not tasks and not pictures:
        return None
    server = f"Label Studio at {url}" if (url := corpus.settings.annotation.url) else "Label Studio"
    return f"{server} has yet to delete some tasks or pictures ({tasks + pictures:,}). Run `parakh annotate pull`."


def _erase_from(database: ServerDatabase, project: Project, ledger: Ledger, quoting: Mapping[int, Assignment]) -> None:
    if project.key == PICTURES:
        uploads = [upload for upload in ledger.uploads.all() if upload.project == project.number]
        database.keep_only_uploads(project, {upload.path for upload in uploads if not upload.withdrawn})
        ledger.uploads.forget(upload for upload in uploads if upload.withdrawn)
        return
    known = {0, *(one.number for one in ledger.assignments.in_project(project.number))}
    withdrawn, unwanted = ledger.withdrawals.by_project().get(project.number, ()), []
    for task in database.tasks(project):
        number = assignment_of(task)
        if number not in known or task["id"] in withdrawn:
            unwanted.append(task["id"])
        elif number in quoting:
            # Changed in place, since it may hold a vote that no pull has fetched yet.
            before, after = database.rewrite_task(task["id"], without_evidence)
            if fingerprint(before) == quoting[number].sent:
                ledger.assignments.set_fingerprint(number, fingerprint(after))
    database.delete_tasks(unwanted)
    ledger.withdrawals.clear(project.number)


def _showing_pictures_of(corpus: Corpus, ids: set[str]) -> Iterator[Assignment]:
    """The spot checks of pairs that have a picture from one of these items."""
    questions = Ledger(corpus.db).questions
    items = corpus.store.items(questions.items(SpotChecks.name))
    pairs = [id_ for item in items for id_, variant in variants(item).items() if variant.get("donor") in ids]
    return (one for question in questions.about(SpotChecks.name, pairs) for one in question.assignments)


def _pictures(items: Iterable[Item]) -> Iterator[str]:
    """Their own, and their variants' edited ones."""
    for item in items:
        edited = (picture for variant in item.variants for picture in variant.get("images", ()))
        yield from (picture["sha256"] for picture in (*item.images, *edited))
