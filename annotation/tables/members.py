"""The team as it stood at the last contact with the server."""

from collections.abc import Iterable

from parakh.corpus.database import Database


class Members:
    def __init__(self, db: Database) -> None:
        self._db = db

    def with_account(self) -> set[str]:
        return set(self._db.column("SELECT email FROM members WHERE NOT has_left"))

    def former(self) -> set[str]:
        return set(self._db.column("SELECT email FROM members WHERE has_left"))

    def record(self, with_account: Iterable[str], former: Iterable[str]) -> None:
        rows = [*((email, False) for email in with_account), *((email, True) for email in former)]
        with self._db.transaction():
            self._db.execute("DELETE FROM members")
            self._db.execute_many("INSERT INTO members VALUES (?, ?)", rows)
