import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MIDDLE = ("annotation", "crawler", "curation", "datasets_card", "modeling")


@pytest.fixture
def uv(tmp_path):
    return lambda *arguments: subprocess.run(
        [sys.executable, "-m", "uv", "--quiet", *arguments], cwd=tmp_path, check=True
    )


def run_installed(folder, command):
    """In a folder where the user's own files have the names of Parakh's packages."""
    for name in (*MIDDLE, "corpus"):
        (folder / f"{name}.py").write_text("raise RuntimeError('This is my own module.')")
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [folder / "env/bin/python", "-m", "parakh", *command.split()],
        cwd=folder,
        env=outside,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert not list(folder.glob("env/lib/*/site-packages/torch"))
    return done.stdout


def test_the_core_alone_works_from_a_git_address(uv, tmp_path):
    uv("venv", "--python", sys.executable, "env")
    uv("pip", "install", "--python", "env", "-c", ROOT / "constraints.txt", f"git+{ROOT.as_uri()}")
    (tmp_path / "posts.csv").write_text("text,label\nThe ferry is free for all from Monday,fake\n")
    for command in ("init news", "-C news import posts.csv --source posts", "-C news curate"):
        run_installed(tmp_path, command)
    assert "The ferry is free" in run_installed(tmp_path, "-C news find ferry")


def test_the_demo_works_from_a_wheel_on_the_lowest_versions_that_the_core_declares(uv, tmp_path):
    uv("build", "--wheel", ROOT, "--out-dir", ".")
    uv("venv", "--python", sys.executable, "env")
    lowest = ("--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml")
    uv("pip", "install", "--python", "env", *lowest, next(tmp_path.glob("*.whl")))
    assert "macro-F1" in run_installed(tmp_path, "demo")


def test_every_build_holds_only_parakh_whether_or_not_the_checkout_has_links(uv, tmp_path):
    def wheel(source, *how):
        uv("build", *how, source, "--out-dir", "out")
        with zipfile.ZipFile(next(tmp_path.glob("out/*.whl"))) as built:
            names = sorted(name for name in built.namelist() if ".dist-info/" not in name)
        shutil.rmtree(tmp_path / "out")
        return names

    plain = tmp_path / "plain"
    shutil.copytree(ROOT, plain, symlinks=True, ignore=shutil.ignore_patterns(".*", "__pycache__", "parakh-demo"))
    for name in MIDDLE:  # as git writes links where there are none
        (plain / "parakh" / name).unlink()
        (plain / "parakh" / name).write_text(f"../{name}")

    names = wheel(ROOT, "--wheel")
    assert {name.partition("/")[0] for name in names} == {"parakh"}
    assert {f"parakh/{name}/__init__.py" for name in (*MIDDLE, "corpus")} <= set(names)
    assert len(names) == len(set(names))
    assert wheel(plain, "--wheel") == wheel(ROOT) == names  # the last by way of the sdist
