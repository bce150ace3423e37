"""The projects on the server that tasks were sent to."""

from typing import NamedTuple

from parakh.corpus.database import Database


class ProjectKey(NamedTuple):
    """Each queue, annotator and language has a project of its own, so that nobody meets a colleague's answer."""

    queue: str
    annotator: str
    language: str


class Project(NamedTuple):
    number: int
    id: int
    created_at: str
    """A server that is set up afresh gives out the same ids again, so a project is known by its age too."""
    pulled_up_to: str | None
    key: ProjectKey


class ProjectRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Project]:
        rows = self._db.execute("SELECT number, id, created_at, pulled_up_to, queue, annotator, language FROM projects")
        return [Project(number, id_, created, pulled, ProjectKey(*key)) for number, id_, created, pulled, *key in rows]

    def add(self, id_: int, created_at: str, key: ProjectKey) -> Project:
        sql = "INSERT INTO projects (id, created_at, queue, annotator, language) VALUES (?, ?, ?, ?, ?)"
        return Project(self._db.execute(sql, id_, created_at, *key).lastrowid or 0, id_, created_at, None, key)

    def set_pulled_up_to(self, project: Project, last_change: str) -> None:
        self._db.execute("UPDATE projects SET pulled_up_to = ? WHERE number = ?", last_change, project.number)
