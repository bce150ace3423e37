"""The errors that users are meant to read."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_RIGHT = (errno.EACCES, errno.EPERM, errno.EROFS)


class ParakhError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class ModelUnavailableError(ParakhError):
    """A model or program that a step needs cannot be had. The step leaves its items pending, and the others go on."""


class DamagedFileError(ParakhError):
    """A picture or a raw page is not as it was stored. It holds up only the items that need it."""


@contextmanager
def storage_faults() -> Iterator[None]:
    """Say what a failure of the disk or the store means."""
    remedy = "Nothing is damaged: make room, and run the command again."
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise ParakhError(f"The disk is full, or allows no more ({error.strerror}). {remedy}") from error
        if error.errno in _NO_RIGHT and error.filename:
            raise ParakhError(f"{error.filename} is read-only, or not yours to use: {error.strerror}.") from error
        raise
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise ParakhError(f"The store cannot be written ({error}), so the disk may be full. {remedy}") from error
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise ParakhError(f"The workspace is read-only, or not yours to change: {error}.") from error
        raise ParakhError(f"The workspace's store cannot be used: {error}.") from error
