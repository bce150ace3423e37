"""Uploads a public release to the Hugging Face Hub."""

from dataclasses import dataclass
from glob import escape
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, errors
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from parakh.corpus.errors import ParakhError
from parakh.corpus.fields import allows
from parakh.corpus.folder import Corpus
from parakh.corpus.item import BARRED
from parakh.corpus.releases import CARD_FILE, MANIFEST_FILE, Manifest, read_manifest
from parakh.corpus.staging import STAGING_SUFFIX
from parakh.datasets_card.card import loading_call
from parakh.datasets_card.history import columns, originals
from parakh.datasets_card.manifest import verify, write_manifest
from parakh.datasets_card.release import version_folder
from parakh.datasets_card.rights import Rights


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
    barred = {id_ for id_, reason in corpus.store.values(("id", "reason"), where="reason NOT NULL") if reason in BARRED}
    barred |= corpus.store.tombstones.ids()
    shares, rights = set(), Rights(corpus, {}, public=True)
    for id_, source, share in columns(originals(folder), ["id", "source", "share"]):
        if id_ in barred:
            raise ParakhError(
                f"{folder.name} holds {id_}, which has since been taken down, purged or opted out. {again}"
            )
        shares.add((source, share))
    for source, share in sorted(shares):
        if not allows(rights.share(source), share):
            raise ParakhError(f"{folder.name} holds more of {source} than its `share` now allows. {again}")
    return manifest


def _upload(hub: HfApi, folder: Path, manifest: Manifest, repository: str, private: bool) -> Published:
    version = manifest.version
    try:
        repository = hub.create_repo(repository, repo_type="dataset", private=private).repo_id
        existed = was_private = False
    except errors.HfHubHTTPError as error:
        # A token may write to a repository without being allowed to create one.
        if error.response.status_code not in (HTTPStatus.CONFLICT, HTTPStatus.FORBIDDEN):
            raise
        existing = hub.dataset_info(repository)
        repository, was_private = existing.id, bool(existing.private)
        if private and not was_private:
            raise ParakhError(f"{repository} is open to everyone. Add --public to publish there.") from None
        existed = True
    with TemporaryDirectory(STAGING_SUFFIX, ".", folder.parent) as scratch:
        copy = _for_the_hub(folder, Path(scratch), manifest, repository)
        if not (is_there := existed and _is_there(hub, (copy, folder), repository, version)):
            commit = hub.upload_folder(
                repo_id=repository,
                repo_type="dataset",
                folder_path=copy,
                commit_message=f"Version {version}",
                allow_patterns=[escape(name) for name in (*manifest.files, MANIFEST_FILE)],
                delete_patterns=["data/*", "charts/*", "LICENSE"],
            )
            hub.create_tag(repository, repo_type="dataset", tag=version, revision=commit.oid, exist_ok=True)
    if was_private and not private:
        hub.update_repo_settings(repository, repo_type="dataset", private=False)
    return Published(f"{hub.endpoint}/datasets/{repository}", version, private, uploaded=not is_there)


def _for_the_hub(folder: Path, copy: Path, manifest: Manifest, repository: str) -> Path:
    """The release, with a card whose example loads it from the repository."""
    for name in manifest.files.keys() - {CARD_FILE}:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).hardlink_to(folder / name)
    card = (folder / CARD_FILE).read_text(encoding="utf-8")
    local = loading_call(f"{manifest.name}-{manifest.version}")
    (copy / CARD_FILE).write_text(card.replace(local, loading_call(repository, manifest.version), 1), encoding="utf-8")
    write_manifest(manifest.model_copy(), copy)
    return copy


def _is_there(hub: HfApi, forms: tuple[Path, ...], repository: str, version: str) -> bool:
    if all(tag.name != version for tag in hub.list_repo_refs(repository, repo_type="dataset").tags):
        return False
    theirs = Path(str(hub.hf_hub_download(repository, MANIFEST_FILE, repo_type="dataset", revision=version)))
    if theirs.read_bytes() not in [(folder / MANIFEST_FILE).read_bytes() for folder in forms]:
        raise ParakhError(f"{repository} has another dataset under the tag {version}. Release a new version.")
    return True
