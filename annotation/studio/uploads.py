"""Pictures on the server. They are uploaded, so it needs no access to any folder and may be on another machine."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import PICTURES, Project, Projects, Seat
from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Picture

# A project with several fields refuses a bare picture.
_SETTINGS = {"label_config": '<View><Image name="picture" value="$picture"/></View>'}
_FILES_AT_ONCE = 20


class Uploads:
    def __init__(self, corpus: Corpus, studio: Studio, projects: Projects) -> None:
        self._corpus = corpus
        self._studio = studio
        self._projects = projects

    def addresses(self, pictures: Iterable[Picture]) -> dict[str, str]:
        """Where a page finds each picture, by `sha256`."""
        formats = {picture["sha256"]: picture["format"].lower() for picture in pictures}
        if not formats:
            return {}
        sql = f"SELECT sha256, path FROM uploads WHERE project = ? AND sha256 IN {EACH}"
        paths = dict(self._corpus.db.execute(sql, self._project.number, each(formats)))
        missing = [f"{digest}.{format_}" for digest, format_ in formats.items() if digest not in paths]
        for start in range(0, len(missing), _FILES_AT_ONCE):
            paths |= self._upload(missing[start : start + _FILES_AT_ONCE])
        return {digest: f"{urlsplit(self._studio.public_url).path}/data/{path}" for digest, path in paths.items()}

    def delete_purged(self) -> None:
        db = self._corpus.db
        for project in self._projects.present():
            uploaded = db.execute("SELECT id, sha256 FROM uploads WHERE project = ?", project.number).fetchall()
            for id_, digest in uploaded:
                if not self._corpus.pictures.path(digest).exists():
                    self._studio.call("DELETE", f"api/projects/{project.id}/file-uploads", {"file_upload_ids": [id_]})
                    db.execute("DELETE FROM uploads WHERE (project, sha256) = (?, ?)", project.number, digest)

    @cached_property
    def _project(self) -> Project:
        return self._projects.of(Seat(PICTURES, "", ""), _SETTINGS)

    def _upload(self, names: list[str]) -> dict[str, str]:
        root = f"api/projects/{self._project.id}"
        files = {name: (name, self._corpus.pictures.read(PurePosixPath(name).stem)) for name in names}
        ids = self._studio.call("POST", f"{root}/import", files=files, commit_to_project=False)["file_upload_ids"]
        stored = {
            found["id"]: found["file"] for found in self._studio.call("GET", f"{root}/file-uploads", ids=each(ids))
        }
        rows = [(PurePosixPath(name).stem, id_, stored[id_]) for name, id_ in zip(names, ids, strict=True)]
        self._corpus.db.execute_many(
            "INSERT INTO uploads VALUES (?, ?, ?, ?)", ((self._project.number, *r) for r in rows)
        )
        return {digest: path for digest, _, path in rows}
