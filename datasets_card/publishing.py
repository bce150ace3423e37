"""Uploads a public release to the Hugging Face Hub."""

from dataclasses import dataclass
from glob import escape
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import HfApi, errors
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from parakh.corpus.database import EACH, each
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import MANIFEST_FILE, Manifest, read_manifest
from parakh.datasets_card.history import columns, originals
from parakh.datasets_card.manifest import verify
from parakh.datasets_card.release import version_folder
from parakh.datasets_card.rights import share_of, taken_down

_BY_GENEROSITY = ("none", "links", "statement", "text")


@dataclass
class Published:
    url: str
    tag: str
    private: bool
    uploaded: bool
    """False if the Hub had this very version already."""


def publish(corpus: Corpus, version: str, repository: str, private: bool) -> Published:
    folder = version_folder(corpus, version)
    manifest = _publishable(corpus, folder)
    try:
        validate_repo_id(repository)
        return _upload(HfApi(), folder, manifest, repository, private)
    except errors.HFValidationError:
        raise ParakhError(f"'{repository}' cannot be a repository. Write it as OWNER/NAME.") from None
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        refused = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        remedy = f"Set HF_TOKEN to a token that may write to {repository}" if refused else "Run the command again"
        raise ParakhError(
            f"The Hub answered {status} ({error.server_message or 'no reason given'}). {remedy}."
        ) from None
    except ParakhError:
        raise
    except Exception as error:  # the client passes on whatever its HTTP and Xet libraries raise
        raise ParakhError(f"The upload failed ({type(error).__name__}: {error}). Run the command again.") from None


def _publishable(corpus: Corpus, folder: Path) -> Manifest:
    if not (manifest := read_manifest(folder)):
        raise ParakhError(f"There is no release {folder.name}. Make it with `parakh release VERSION --public`.")
    again = "Make a new version with `parakh release VERSION --public`."
    if not manifest.public:
        raise ParakhError(
            f"{folder.name} is not in the public form, so it may hold what its sources do not allow. {again}"
        )
    verify(manifest, folder)
    barred = set(corpus.db.column(f"SELECT id FROM items WHERE number IN {EACH}", each(taken_down(corpus))))
    barred.update(corpus.db.column("SELECT id FROM purged"))
    shares = set()
    for id_, source, share in columns(originals(folder), ["id", "source", "share"]):
        if id_ in barred:
            raise ParakhError(f"{folder.name} holds {id_}, which has since been taken down or purged. {again}")
        shares.add((source, share))
    for source, share in sorted(shares):
        if _BY_GENEROSITY.index(share) > _BY_GENEROSITY.index(share_of(corpus, source)):
            raise ParakhError(f"{folder.name} holds more of {source} than its `share` now allows. {again}")
    return manifest


def _upload(hub: HfApi, folder: Path, manifest: Manifest, repository: str, private: bool) -> Published:
    version = manifest.version
    try:
        repository = hub.create_repo(repository, repo_type="dataset", private=private).repo_id
        is_there = was_private = False
    except errors.HfHubHTTPError as error:
        # A token may write to a repository without being allowed to create one.
        if error.response.status_code not in (HTTPStatus.CONFLICT, HTTPStatus.FORBIDDEN):
            raise
        existing = hub.dataset_info(repository)
        repository, was_private = existing.id, bool(existing.private)
        if private and not was_private:
            raise ParakhError(f"{repository} is open to everyone. Add --public to publish there.") from None
        is_there = _is_there(hub, folder, repository, version)
    if not is_there:
        commit = hub.upload_folder(
            repo_id=repository,
            repo_type="dataset",
            folder_path=folder,
            commit_message=f"Version {version}",
            allow_patterns=[escape(name) for name in (*manifest.files, MANIFEST_FILE)],
            delete_patterns=["data/*", "charts/*"],
        )
        hub.create_tag(repository, repo_type="dataset", tag=version, revision=commit.oid, exist_ok=True)
    if was_private and not private:
        hub.update_repo_settings(repository, repo_type="dataset", private=False)
    return Published(f"{hub.endpoint}/datasets/{repository}", version, private, uploaded=not is_there)


def _is_there(hub: HfApi, folder: Path, repository: str, version: str) -> bool:
    if all(tag.name != version for tag in hub.list_repo_refs(repository, repo_type="dataset").tags):
        return False
    theirs = Path(str(hub.hf_hub_download(repository, MANIFEST_FILE, repo_type="dataset", revision=version)))
    if theirs.read_bytes() != (folder / MANIFEST_FILE).read_bytes():
        raise ParakhError(f"{repository} has another dataset under the tag {version}. Release a new version.")
    return True
