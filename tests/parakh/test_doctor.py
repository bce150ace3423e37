import json
import subprocess
import sys

from parakh import doctor
from parakh.corpus.languages import known_languages
from parakh.doctor import installation, trials
from tests.support.encoders import tiny_text_encoder
from tests.support.workspaces import configure, parakh

WITHOUT_MODELS = ("translate", "augment", "picture_fit")


def examined(workspace):
    return {check.name: check for check in doctor.examine(workspace.root)}


def test_it_tells_a_translator_that_works_from_one_that_writes_nonsense(workspace):
    directions = 'hi-en = "google/flan-t5-small"\nen-hi = { model = "google/flan-t5-small", poor = true }'
    settings = f'languages = ["de", "hi", "te"]\n[translation.directions]\n{directions}'
    configure(workspace, settings=settings, skip=("augment", "picture_fit"))
    checks = examined(workspace)
    expected = {"hi-en": "failed", "en-hi": "warning", "te-en": "missing"}
    assert {way: checks[f"translator {way}"].status for way in expected} == expected
    assert checks["translator de-en"].status != "failed"
    assert checks["contradiction_model"].status != "failed" and checks["embedder"].status != "failed"
    assert "सरकार" in checks["translator hi-en"].detail
    assert "paraphraser" not in checks and "picture_model" not in checks


def test_it_tries_the_models_of_variants(workspace):
    settings = 'languages = ["hi"]\ncheckpoints.masked_lm = "google-bert/bert-base-multilingual-cased"'
    configure(workspace, settings=settings, skip=("translate", "picture_fit"))
    checks = examined(workspace)
    assert [checks[name].status for name in ("entailment_model", "paraphraser", "masked_lm")] == ["ok"] * 3
    _, made, _, given, _ = checks["paraphraser"].detail.split('"')
    assert made != given


def test_a_model_that_knows_nothing_or_cannot_be_loaded_fails_the_command(workspace, monkeypatch, tmp_path):
    monkeypatch.setenv("PARAKH_CACHE", str(tmp_path / "cache"))
    tiny_text_encoder(workspace.root / "untrained")
    (workspace.root / "empty").mkdir()
    settings = '[checkpoints]\nembedder = "untrained"\ncontradiction_model = "untrained"\npicture_model = "empty"'
    configure(workspace, settings=f'languages = ["te"]\n{settings}', skip=("augment",))
    done = parakh(workspace, "doctor", "--json")
    details = {check["name"]: check["detail"] for check in json.loads(done.stdout)}
    assert done.returncode == 1 and done.stderr.endswith("failed: embedder, contradiction_model, picture_model.\n")
    assert "cannot match sentences with their English in te" in details["embedder"]
    assert "no classes named entailment" in details["contradiction_model"]


def test_a_gpu_that_goes_unused_is_a_warning(workspace, monkeypatch):
    monkeypatch.setattr(installation, "has_gpu", lambda: False)
    monkeypatch.setattr(trials.Trials, "_embedder", lambda _: trials.Outcome("ok", "It works", on_gpu=False))
    monkeypatch.setattr(installation, "gpu_is_present", lambda: True)
    monkeypatch.setattr(doctor, "gpu_is_present", lambda: True)
    configure(workspace, settings='languages = ["hi"]', skip=WITHOUT_MODELS)
    checks = examined(workspace)
    assert (checks["gpu"].status, checks["embedder"].status) == ("warning", "warning")


def test_without_an_extra_it_names_the_remedy_and_loads_no_model(workspace, monkeypatch):
    monkeypatch.setattr(
        installation, "requires", lambda _: ["numpy>=999; extra == 'models'", "absent; extra == 'train'"]
    )
    checks = examined(workspace)
    assert "lacks numpy>=999: run `pip install '.[models]'`" in checks["extra models"].detail
    assert (checks["extra train"].status, checks["extra cluster"].status) == ("missing", "ok")
    assert "embedder" not in checks


def test_it_needs_no_workspace_and_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "parakh", "doctor", "--no-models"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "extra models" in done.stdout and not any(tmp_path.iterdir())


def test_every_language_has_its_sentences():
    assert trials.samples().sentences.keys() >= known_languages().keys()
