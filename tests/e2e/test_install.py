"""Installed outside the checkout, with only its declared dependencies."""

import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.e2e


def test_from_a_git_url_and_from_a_wheel(tmp_path):
    def run(*command):
        return subprocess.run(
            list(map(str, command)), cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)  # the wheel is built from the source archive
    run(sys.executable, "-m", "venv", "venv")
    pip, eurobench = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/eurobench"
    for number, package in enumerate([f"git+{ROOT.as_uri()}", *tmp_path.glob("dist/*.whl")]):
        run(pip, "install", "--quiet", "--constraint", ROOT / "constraints.txt", package)
        assert "This is the sample" in run(eurobench, "build", "--sample", "--out", number)
        assert "is sound" in run(eurobench, "verify", f"{number}/release")
        run(eurobench, "init", f"config{number}")
        run(pip, "uninstall", "--yes", "eurobench")
    assert (tmp_path / "config1/benchmarks/mmlu.yaml").exists()
