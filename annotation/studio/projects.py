"""This workspace's projects on a server."""

from dataclasses import dataclass

from parakh.annotation.studio.client import Json, Studio
from parakh.annotation.tables.projects import Project, ProjectKey, ProjectRecords
from parakh.corpus.folder import Corpus
from parakh.corpus.languages import known_languages

PICTURES = ProjectKey("pictures", "", "")

_LONGEST_TITLE = 50
_PRODUCT = "Parakh"


@dataclass
class ProjectTasks:
    """Some tasks in one person's project."""

    annotator: str
    queue: str
    language: str
    tasks: int
    link: str

    @classmethod
    def of(cls, project: Project, tasks: int, server: str) -> ProjectTasks:
        queue, annotator, language = project.key
        return cls(annotator, queue, language, tasks, labelling_link(server, project.id))


class Projects:
    """A project's description names its workspace and key, so it can be found even if the store lacks it."""

    def __init__(self, corpus: Corpus, studio: Studio) -> None:
        self._records = ProjectRecords(corpus.db)
        self._studio = studio
        self._marker = corpus.marker
        self._listed: set[tuple[int, str]] = set()
        self.on_server: dict[ProjectKey, tuple[int, str]] = {}
        """The id of each, and when it was made."""
        self.in_other_teams: set[str] = set()
        """Those who have a project of another workspace."""
        for found in studio.projects():
            self._listed.add(identity := (found["id"], found["created_at"]))
            described = str(found["description"]).split() + [""] * 5
            product, marker, queue, annotator, language = described[:5]
            if (product, marker) == (_PRODUCT, self._marker):
                self.on_server.setdefault(ProjectKey(queue, annotator, language), identity)
            elif product == _PRODUCT:
                self.in_other_teams.add(annotator)

    def present(self) -> list[Project]:
        """Those in the store that the server still has."""
        return [project for project in self._records.all() if (project.id, project.created_at) in self._listed]

    def prepared(self, key: ProjectKey, settings: Json) -> Project:
        """The project, made and stored if need be, with these settings."""
        project = next((project for project in self.present() if project.key == key), None)
        if not project and key not in self.on_server:
            return self._records.add(*self.made(key, settings), key)
        project = project or self._records.add(*self.on_server[key], key)
        self._studio.call("PATCH", f"api/projects/{project.id}/", settings)
        return project

    def made(self, key: ProjectKey, settings: Json) -> tuple[int, str]:
        """Writes nothing to the store."""
        if key not in self.on_server:
            about = {"title": _title(key), "description": " ".join((_PRODUCT, self._marker, *key))}
            made = self._studio.call("POST", "api/projects/", about | settings)
            self.on_server[key] = made["id"], made["created_at"]
            self._listed.add(self.on_server[key])
        return self.on_server[key]


def labelling_link(server: str, project_id: int) -> str:
    return f"{server}/projects/{project_id}/data?labeling=1"


def _title(key: ProjectKey) -> str:
    if key == PICTURES:
        return "Pictures for the other projects"
    language = known_languages().get(key.language)
    work = f": {language.name if language else key.language} {key.queue}"
    return key.annotator.partition("@")[0][: _LONGEST_TITLE - len(work)] + work
