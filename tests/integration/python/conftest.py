"""The package is the one that Python finds. AKTIS names the program, which else lies beside Python."""

import json
import os
import subprocess
import sys
from pathlib import Path

import aktis  # noqa: F401 (before NumPy, for a Geant4 with a C++ library of its own)
import pytest


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::aktis.AktisWarning")


@pytest.fixture
def program(tmp_path):
    """Runs a command of the program, with --set for each change, and gives its summary."""
    path = os.environ.get("AKTIS") or Path(sys.executable).with_name("aktis")

    def run(*words, changes=None):
        sets = [
            f"--set={pointer}={json.dumps(value)}" for pointer, value in (changes or {}).items()
        ]
        done = subprocess.run(
            [path, *map(str, words), *sets, "--json"],
            capture_output=True,
            check=False,
            cwd=tmp_path,
            text=True,
        )
        if done.returncode != 0:
            raise ValueError(done.stderr.removeprefix("aktis: error: ").strip())
        return json.loads(done.stdout)

    return run
