"""ROOT files, read back."""

import json
import sys

import aktis
import numpy as np
import pytest
from support import FLASH, TANK, assert_same

uproot = pytest.importorskip("uproot")


@pytest.fixture(scope="module")
def tank():
    return aktis.Detector(TANK)


def test_every_table_reads_back(tank, tmp_path, monkeypatch):
    monkeypatch.setattr(aktis._root, "_BASKET_ROWS", 500)
    run = tank.run(FLASH, events=3, save=["hits", "tracks", "photoelectrons", "signals"])
    aktis.write_root(run, tmp_path / "run.root")
    with uproot.open(tmp_path / "run.root") as file:
        for name in "hits", "photoelectrons", "signals", "initial", "final", "tracks":
            assert file[name].classname == "TTree"
            assert file[name].keys() == getattr(run, name).keys()
            assert_same(getattr(run, name), file[name].arrays(library="np"))
        channels = file["channels"].arrays(library="np")
        np.testing.assert_array_equal(channels.pop("hits"), run.counts)
        assert_same(run.channels, channels)
        assert json.loads(file["summary"]) == run.summary
        assert file["hits/time"].num_baskets > 1


def test_a_run_without_hits(tank, tmp_path):
    run = tank.run(aktis.Photons(np.empty((0, 3)), [0, 0, 1], 400), save="hits")
    aktis.write_root(run, str(tmp_path / "run.root"))
    with uproot.open(tmp_path / "run.root") as file:
        assert file["hits"].num_entries == 0
        assert "signals" not in file


def test_a_failure_leaves_the_old_file(tank, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    (tmp_path / "run.root").write_text("old")
    monkeypatch.setattr(aktis._root, "_write_tree", fail)
    with pytest.raises(OSError, match="full"):
        aktis.write_root(tank.run(FLASH), tmp_path / "run.root")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_without_uproot_it_says_what_to_install(tank, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "uproot", None)
    with pytest.raises(ImportError, match="pip install uproot"):
        aktis.write_root(tank.run(FLASH), tmp_path / "run.root")
