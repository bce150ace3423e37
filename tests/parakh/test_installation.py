import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_demo_works_with_the_core_alone_from_a_wheel_and_from_a_git_address(tmp_path):
    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=tmp_path, check=True)

    uv("build", "--wheel", ROOT, "--out-dir", ".")
    uv("venv", "--python", sys.executable, "env")
    for package in (next(tmp_path.glob("*.whl")), f"git+{ROOT.as_uri()}"):
        uv(
            "pip",
            "install",
            "--python",
            "env",
            "--reinstall-package",
            "parakh",
            "-c",
            ROOT / "constraints.txt",
            package,
        )
        outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        demo = subprocess.run(
            [tmp_path / "env/bin/parakh", "demo"],
            cwd=tmp_path,
            env=outside,
            capture_output=True,
            text=True,
            check=False,
        )
        assert demo.returncode == 0, demo.stderr
        assert "Released" in demo.stdout
        assert "macro-F1" in demo.stdout
    assert not list(tmp_path.glob("env/lib/*/site-packages/torch"))
