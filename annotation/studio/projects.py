"""A project for each queue, annotator and language, so that nobody meets a colleague's answer."""

from typing import NamedTuple

from parakh.annotation.studio.client import Json, Studio
from parakh.corpus.folder import Corpus
from parakh.corpus.languages import known_languages

PICTURES = "pictures"

_LONGEST_TITLE = 50


class Seat(NamedTuple):
    queue: str
    annotator: str
    language: str


class Project(NamedTuple):
    number: int
    id: int
    seat: Seat
    pulled_up_to: str | None


class Projects:
    """This workspace's projects on one server."""

    def __init__(self, corpus: Corpus, studio: Studio) -> None:
        self._db = corpus.db
        self._studio = studio
        self._marker = f"Parakh {self._db.value('SELECT marker FROM workspace')} "
        self._listed = {(found["id"], found["created_at"]): found["description"] or "" for found in studio.projects()}

    def present(self) -> list[Project]:
        rows = self._db.execute("SELECT id, created_at, number, pulled_up_to, queue, annotator, language FROM projects")
        return [
            Project(number, id_, Seat(*seat), pulled_up_to)
            for id_, created_at, number, pulled_up_to, *seat in rows
            if (id_, created_at) in self._listed
        ]

    def of(self, seat: Seat, settings: Json) -> Project:
        """The seat's project, made if need be, with these settings."""
        known = next((project for project in self.present() if project.seat == seat), None)
        if known:
            self._studio.call("PATCH", f"api/projects/{known.id}/", settings)
            return known
        id_, created_at = self.made(seat, settings)
        sql = (
            "INSERT INTO projects (id, created_at, queue, annotator, language) VALUES (?, ?, ?, ?, ?) RETURNING number"
        )
        return Project(self._db.column(sql, id_, created_at, *seat)[0], id_, seat, None)

    def made(self, seat: Seat, settings: Json) -> tuple[int, str]:
        """Writes nothing to the store. The description lets a later call find the project again."""
        description = self._marker + " ".join(seat)
        for key, text in self._listed.items():
            if text.strip() == description.strip():
                return key
        made = self._studio.call(
            "POST", "api/projects/", {"title": _title(seat), "description": description, **settings}
        )
        self._listed[made["id"], made["created_at"]] = description
        return made["id"], made["created_at"]

    def link(self, id_: int) -> str:
        return f"{self._studio.public_url}/projects/{id_}/data?labeling=1"


def _title(seat: Seat) -> str:
    if seat.queue == PICTURES:
        return "Pictures for the other projects"
    language = known_languages().get(seat.language)
    work = f": {language.name if language else seat.language} {seat.queue}"
    return seat.annotator.partition("@")[0][: _LONGEST_TITLE - len(work)] + work
