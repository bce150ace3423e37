"""The workspace's own Label Studio, and the way to whichever server the workspace uses."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.installation import DATABASE, Installation, environment, last_line
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import LOCK_FILE, Corpus
from parakh.corpus.runner import Progress

FOLDER = "label-studio"
TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
CURATOR = "curator@parakh.invalid"

_STARTUP_SECONDS = 300
_LAUNCHER = Path(__file__).parent / "launcher.py"


@dataclass
class Connection:
    """How Parakh reaches its own server. It is kept in a file that only the owner can read."""

    host: str = ""
    url: str = ""
    public_url: str = ""
    token: str = field(default_factory=lambda: secrets.token_hex(20))


def connect(corpus: Corpus) -> Studio:
    if url := corpus.settings.annotation.url:
        if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
            raise ParakhError(f"Set {TOKEN_VARIABLE} to your token for {url}.")
        return Studio(url, token)
    connection = OwnServer(corpus.root).connection()
    if not connection.url:
        raise ParakhError("No Label Studio is set up. Run `parakh annotate serve`, or set `annotation.url`.")
    return Studio(connection.url, connection.token, connection.public_url)


def public_address(corpus: Corpus) -> str:
    """Where annotators find the server. It need not be running."""
    return (corpus.settings.annotation.url or OwnServer(corpus.root).connection().public_url).rstrip("/")


class OwnServer:
    def __init__(self, root: Path) -> None:
        self.folder = root / FOLDER
        self._connection_file = self.folder / "access.json"
        self._log = self.folder / "server.log"

    def connection(self) -> Connection:
        return (
            Connection(**orjson.loads(self._connection_file.read_bytes()))
            if self._connection_file.exists()
            else Connection()
        )

    def is_running(self) -> bool:
        connection = self.connection()
        if not connection.url:
            return False
        with closing(Studio(connection.url, connection.token, connection.public_url)) as studio:
            try:
                studio.call("GET", "api/current-user/whoami")
            except ParakhError:
                return False
        return True

    def check_running_as(self, host: str | None, port: int | None, public_url: str | None) -> None:
        """Refuse options that the running server was not started with."""
        running = self.connection()
        options = (
            ("--host", host, running.host),
            ("--port", port, urlsplit(running.url).port),
            ("--public-url", public_url and public_url.rstrip("/"), running.public_url),
        )
        if differing := [f"{name} {wanted}" for name, wanted, actual in options if wanted not in (None, actual)]:
            raise ParakhError(
                f"Label Studio is already running at {running.public_url}, and not with {' '.join(differing)}. "
                "Stop the `parakh annotate serve` that runs it, and try again."
            )

    @contextmanager
    def running(
        self, host: str, port: int, public_url: str | None, progress: Progress
    ) -> Iterator[subprocess.Popen[bytes]]:
        _check_address(host, port, public_url)
        with self._locked():
            installation = Installation(progress)
            if not (self.folder / DATABASE).exists():
                Path(shutil.copyfile(installation.empty_database, self.folder / "new")).rename(self.folder / DATABASE)
            url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
            connection = Connection(host, url, (public_url or url).rstrip("/"), self.connection().token)
            self._save(connection)
            start = ["start", "--no-browser", "--enable-legacy-api-token", "--internal-host", host, "--port", port]
            with self._log.open("wb") as log:
                process = subprocess.Popen(
                    list(map(str, [installation.python, "-P", _LAUNCHER, *start])),
                    env=environment(self.folder, _settings(connection)),
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                )
            with process:
                try:
                    self._await_start(process, progress)
                    yield process
                finally:
                    process.terminate()

    def wait(self, process: subprocess.Popen[bytes]) -> None:
        process.wait()
        raise ParakhError(f"Label Studio stopped. {self._log} ends: {last_line(self._log.read_text(errors='replace'))}")

    def set_password(self, email: str, password: str, progress: Progress) -> None:
        if not (self.folder / DATABASE).exists():
            raise ParakhError("There are no accounts yet. `parakh annotate serve` makes them.")
        # Without a terminal it reads the password from its input, which keeps it out of the list of processes.
        ran = subprocess.run(
            [Installation(progress).program, "reset_password", "--username", email],
            input=password,
            env=environment(self.folder, {}),
            start_new_session=True,
            capture_output=True,
            text=True,
            check=False,
        )
        if "successfully" not in ran.stdout:
            raise ParakhError(f"The password of {email} was not reset: {last_line(ran.stdout or ran.stderr)}")

    def copy_to(self, other: OwnServer) -> None:
        """The database, which may be in use. The copy forgets the address, or it would take this server for its own."""
        if (self.folder / DATABASE).exists():
            source, copy = (sqlite3.connect(server.folder / DATABASE) for server in (self, other))
            with closing(source), closing(copy):
                source.backup(copy)
            other._save(Connection(token=self.connection().token))

    def _locked(self) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(mode=0o700, exist_ok=True)
        try:
            return FileLock(self.folder / LOCK_FILE, timeout=1).acquire()
        except Timeout:
            raise ParakhError("Another `parakh annotate serve` is starting this workspace's Label Studio.") from None

    def _save(self, connection: Connection) -> None:
        draft = self._connection_file.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_bytes(orjson.dumps(asdict(connection)))
        draft.replace(self._connection_file)

    def _await_start(self, process: subprocess.Popen[bytes], progress: Progress) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while not self.is_running():
            progress("Starting Label Studio", 0, 1)
            if process.poll() is not None:
                self.wait(process)
            if time.monotonic() > deadline:
                raise ParakhError(f"Label Studio did not start in {_STARTUP_SECONDS} seconds. See {self._log}.")
            time.sleep(0.3)


def _check_address(host: str, port: int, public_url: str | None) -> None:
    if host == "0.0.0.0" and not public_url:
        raise ParakhError("With --host 0.0.0.0, give the address that annotators will open as --public-url.")
    if public_url and (urlsplit(public_url).scheme not in ("http", "https") or not urlsplit(public_url).hostname):
        raise ParakhError(f"The public URL '{public_url}' must begin with https:// or http://, and name a host.")
    # Label Studio would move to another port without a word.
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise ParakhError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None


def _settings(connection: Connection) -> dict[str, str]:
    public = urlsplit(connection.public_url)
    settings = {
        "LABEL_STUDIO_USERNAME": CURATOR,
        # Used only when the account is made. The curator gets one of their own by resetting it.
        "LABEL_STUDIO_PASSWORD": secrets.token_urlsafe(),
        "LABEL_STUDIO_USER_TOKEN": connection.token,
        "ALLOWED_HOSTS": f"localhost,{urlsplit(connection.url).hostname},{public.hostname}",
    }
    if connection.public_url != connection.url:
        settings |= {"HOST": connection.public_url, "CSRF_TRUSTED_ORIGINS": f"{public.scheme}://{public.netloc}"}
    if public.scheme == "https":
        settings["SESSION_COOKIE_SECURE"] = "1"
    return settings
