"""The database and files of the workspace's own server, running or not, for what its API cannot do."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import orjson

from parakh.annotation.studio.client import Json
from parakh.annotation.studio.installation import DATABASE
from parakh.annotation.tables.projects import Project
from parakh.corpus.database import EACH, each


class ServerDatabase:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._folder, self._connection = folder, connection

    def has(self, project: Project) -> bool:
        row = self._connection.execute("SELECT created_at FROM project WHERE id = ?", [project.id]).fetchone()
        return bool(row) and datetime.fromisoformat(f"{row[0]}Z") == datetime.fromisoformat(project.created_at)

    def admit_only(self, emails: Iterable[str]) -> list[str]:
        """Close every other account, which ends its sessions and tokens too. Gives those that were open until now."""
        admitted = set(emails)
        accounts = self._connection.execute("SELECT email, is_active FROM htx_user").fetchall()
        wrong = [email for email, is_active in accounts if is_active != (email in admitted)]
        if wrong:  # a needless write could make the server fail an annotator's request
            self._connection.execute(
                f"UPDATE htx_user SET is_active = NOT is_active WHERE email IN {EACH}", [each(wrong)]
            )
        return [email for email in wrong if email not in admitted]

    def tasks(self, project: Project) -> list[Json]:
        rows = self._connection.execute("SELECT id, meta FROM task WHERE project_id = ?", [project.id])
        return [{"id": id_, "meta": orjson.loads(meta or "null")} for id_, meta in rows]

    def rewrite_task(self, id_: int, change: Callable[[Json], Json]) -> tuple[Json, Json]:
        """Gives its data before and after."""
        before = orjson.loads(self._connection.execute("SELECT data FROM task WHERE id = ?", [id_]).fetchone()[0])
        after = change(before)
        self._connection.execute("UPDATE task SET data = ? WHERE id = ?", [orjson.dumps(after).decode(), id_])
        return before, after

    def delete_tasks(self, ids: Collection[int]) -> None:
        self._delete("task", ids)

    def keep_only_uploads(self, project: Project, paths: Collection[str]) -> None:
        """Label Studio never removes an upload's file, even when the upload is deleted."""
        sql = f"SELECT id FROM data_import_fileupload WHERE project_id = ? AND file NOT IN {EACH}"
        self._delete(
            "data_import_fileupload", [id_ for (id_,) in self._connection.execute(sql, [project.id, each(paths)])]
        )
        media = self._folder / "media"
        for file in media.glob(f"upload/{project.id}/*"):
            if file.relative_to(media).as_posix() not in paths:
                file.unlink()

    def remove_traces(self) -> None:
        """Free pages keep old rows, and the server keeps a copy of each export that anyone has downloaded."""
        self._connection.commit()
        self._connection.execute("VACUUM")
        for file in (*self._folder.glob("export/**/*"), *self._folder.glob("media/export/**/*")):
            if file.is_file():
                file.unlink()

    def _delete(self, table: str, ids: Collection[int | str]) -> None:
        """With all that refers to them. Django cascades in Python, so the schema does not."""
        if not ids:
            return
        self._connection.execute(f'DELETE FROM "{table}" WHERE rowid IN {EACH}', [each(ids)])
        references = (
            'SELECT name, key."from" FROM sqlite_schema, pragma_foreign_key_list(name) AS key WHERE key."table" = ?'
        )
        for other, column in self._connection.execute(references, [table]).fetchall():
            rows = self._connection.execute(f'SELECT rowid FROM "{other}" WHERE "{column}" IN {EACH}', [each(ids)])
            self._delete(other, [rowid for (rowid,) in rows])


@contextmanager
def server_database(folder: Path) -> Iterator[ServerDatabase]:
    """In one transaction."""
    with closing(sqlite3.connect(folder / DATABASE, timeout=60)) as connection, connection:
        yield ServerDatabase(folder, connection)
