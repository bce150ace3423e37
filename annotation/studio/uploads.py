"""Pictures on the server. They are uploaded, so it needs no access to any folder and may be on another machine."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import PICTURES, Projects
from parakh.annotation.tables.projects import Project
from parakh.annotation.tables.uploads import Upload, UploadRecords
from parakh.corpus.database import each
from parakh.corpus.folder import Corpus
from parakh.corpus.nested import Picture

# A project with several fields refuses a bare picture.
_SETTINGS = {"label_config": '<View><Image name="picture" value="$picture"/></View>'}
_FILES_AT_ONCE = 20


class Uploads:
    def __init__(self, corpus: Corpus, studio: Studio, projects: Projects) -> None:
        self._pictures = corpus.pictures
        self._records = UploadRecords(corpus.db)
        self._studio = studio
        self._projects = projects

    def addresses(self, pictures: Iterable[Picture]) -> dict[str, str]:
        """Where a page finds each picture, by `sha256`."""
        formats = {picture["sha256"]: picture["format"].lower() for picture in pictures}
        if not formats:
            return {}
        paths = self._records.paths(self._project.number, formats)
        missing = [f"{digest}.{format_}" for digest, format_ in formats.items() if digest not in paths]
        for start in range(0, len(missing), _FILES_AT_ONCE):
            paths |= self._upload(missing[start : start + _FILES_AT_ONCE])
        return {digest: f"{urlsplit(self._studio.public_url).path}/data/{path}" for digest, path in paths.items()}

    def delete_withdrawn(self) -> list[str]:
        """Gives the paths of their files, which the server keeps."""
        withdrawn = self._records.withdrawn()
        for project in self._projects.present():
            if ids := [upload.id for upload in withdrawn if upload.project == project.number]:
                self._studio.call("DELETE", f"api/projects/{project.id}/file-uploads", {"file_upload_ids": ids})
        self._records.forget(withdrawn)
        return [upload.path for upload in withdrawn]

    @cached_property
    def _project(self) -> Project:
        return self._projects.prepared(PICTURES, _SETTINGS)

    def _upload(self, names: list[str]) -> dict[str, str]:
        root = f"api/projects/{self._project.id}"
        files = {name: (name, self._pictures.read(PurePosixPath(name).stem)) for name in names}
        ids = self._studio.call("POST", f"{root}/import", files=files, commit_to_project=False)["file_upload_ids"]
        paths = {one["id"]: one["file"] for one in self._studio.call("GET", f"{root}/file-uploads", ids=each(ids))}
        uploads = [
            Upload(self._project.number, PurePosixPath(name).stem, id_, paths[id_])
            for name, id_ in zip(names, ids, strict=True)
        ]
        self._records.add(uploads)
        return {upload.sha256: upload.path for upload in uploads}
