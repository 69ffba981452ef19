"""No call replaces a file of another kind, or reads a damaged one."""

import aktis
import h5py
import pytest
from support import FLASH, TANK


@pytest.fixture(scope="module")
def tank():
    return aktis.Detector(TANK)


def test_a_run_and_a_root_file_do_not_replace_each_other(tank, tmp_path):
    pytest.importorskip("uproot")
    tank.run(FLASH, output=tmp_path / "a")
    run = tank.run(FLASH)
    for _ in range(2):
        aktis.write_root(run, tmp_path / "b")
    with pytest.raises(aktis.InputError, match="replace the output of a run by a ROOT file"):
        aktis.write_root(run, tmp_path / "a")
    with pytest.raises(aktis.InputError, match="replace a ROOT file by the output of a run"):
        tank.run(FLASH, output=tmp_path / "b")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "b"]


def test_h5py_checks_the_numbers_too(tank, tmp_path):
    path = tmp_path / "run.h5"
    tank.run(FLASH, output=path)
    with h5py.File(path) as file:
        assert file["hits/wavelength"][:].min() > 0
        assert file["hits/wavelength"].attrs["units"] == "nm"
        chunk = file["hits/wavelength"].id.get_chunk_info(0)
    with path.open("r+b") as stream:
        stream.seek(chunk.byte_offset + chunk.size // 2)
        stream.write(bytes(8))
    with h5py.File(path) as file, pytest.raises(OSError, match="filter"):
        file["hits/wavelength"][:]
