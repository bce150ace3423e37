"""What a release was made from, and the checksums of its files."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import MANIFEST_FILE, Audit, Manifest
from parakh.datasets_card.history import changes, earlier_releases
from parakh.datasets_card.shards import DataFiles

# These name people, servers and folders, or have no bearing on the rows.
_PRIVATE = frozenset({"contact", "team", "url", "key_variable", "guidelines", "wordnets", "workers", "step_settings"})


def new_manifest(
    corpus: Corpus, version: str, public: bool, data: DataFiles, models: dict[str, str | None], audit: Audit
) -> Manifest:
    earlier = earlier_releases(corpus)
    # A public release's readers have seen only public ones.
    comparable = [release for release in earlier if release[1].public or not public]
    files = [data.folder / path for paths in data.files()["all"].values() for path in paths]
    return Manifest(
        name=corpus.settings.name,
        version=version,
        sequence=earlier[-1][1].sequence + 1 if earlier else 1,
        public=public,
        parakh_version=installed_version("parakh"),
        seed=corpus.settings.seed,
        configs=data.counts(),
        settings=_shareable(corpus.settings.model_dump(mode="json")),
        models=models,
        changes=changes(comparable[-1][0], comparable[-1][1].version, files) if comparable else None,
        audit=audit,
    )


def write_manifest(manifest: Manifest, folder: Path) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST_FILE)
    manifest.files = dict(zip((path.relative_to(folder).as_posix() for path in paths), _checksums(paths), strict=True))
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def verify(manifest: Manifest, folder: Path) -> None:
    for name in manifest.files:
        if ".." in Path(name).parts or Path(name).is_absolute() or not (folder / name).is_file():
            raise ParakhError(f"{folder} is incomplete: {name} is missing.")
    for (name, expected), found in zip(
        manifest.files.items(), _checksums([folder / n for n in manifest.files]), strict=True
    ):
        if found != expected:
            raise ParakhError(f"{folder / name} was changed after the release was made. Release a new version.")


def _checksums(paths: list[Path]) -> list[str]:
    def checksum(path: Path) -> str:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    with ThreadPoolExecutor() as pool:
        return list(pool.map(checksum, paths))


def _shareable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shareable(inner) for key, inner in value.items() if key not in _PRIVATE}
    is_path = isinstance(value, str) and (Path(value).is_absolute() or value.startswith(("~/", "./", "../")))
    return Path(value).name if is_path else value
