"""The Label Studio program, installed once for all workspaces in an environment of its own."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.corpus.models import cache_folder
from parakh.corpus.runner import Progress

VERSION = "1.23.2"
DATABASE = "label_studio.sqlite3"

# The server reads settings from names as common as HOST and DEBUG, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA")
_PRIVATE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "LOCAL_FILES_SERVING_ENABLED": "false",
    "SSRF_PROTECTION_ENABLED": "true",
}


class Installation:
    def __init__(self, progress: Progress) -> None:
        from filelock import FileLock

        self._folder = cache_folder() / f"label-studio-{VERSION}"
        programs = self._folder / ("Scripts" if os.name == "nt" else "bin")
        self.program, self.python = programs / "label-studio", programs / "python"
        self.empty_database = self._folder / DATABASE
        """Its migrations take most of a minute, so each new server starts from a copy of this."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._folder}.lock"):
            if not self.empty_database.exists():
                self._install(progress)

    def _install(self, progress: Progress) -> None:
        uv, first_run = [sys.executable, "-m", "uv", "--directory", self._folder.parent], self._folder / "first-run"
        overriding = "--overrides", Path(__file__).with_name("overrides.txt").as_uri()
        steps = (
            ([*uv, "venv", "--clear", "--python", sys.executable, self._folder], None),
            ([*uv, "pip", "install", "--python", self._folder, *overriding, f"label-studio=={VERSION}"], None),
            ([self.program, "version"], environment(first_run, {})),
        )
        for done, (command, variables) in enumerate(steps):
            progress("Installing Label Studio, once", done, len(steps))
            ran = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True, check=False)
            if ran.returncode:
                raise ParakhError(f"Label Studio could not be installed: {last_line(ran.stderr)}")
        (first_run / DATABASE).rename(self.empty_database)


def environment(data: Path, settings: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {**inherited, **_PRIVATE, "LABEL_STUDIO_BASE_DATA_DIR": str(data), **settings}


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip()
