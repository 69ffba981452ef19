"""A changed detector is the one that its new config would build."""

import aktis
import h5py
import numpy as np
import pytest
from support import EXAMPLES, assert_same, cell, cube, needs

TURN = {"axis": [1, 2, 3], "angle": 40}
CURVE = {"wavelength": np.linspace(300, 600, 4), "value": np.float32([1.4, 1.38, 1.35, 1.3])}


def assert_equal_to(detector, fresh):
    run, wanted = detector.run(seed=1), fresh.run(seed=1)
    assert run.digest == wanted.digest
    assert_same(run.hits, dict(wanted.hits))
    assert_same(run.channels, dict(wanted.channels))


@pytest.mark.parametrize(
    "changes",
    [
        {"/materials/water/absorption_length": 300},
        {"/materials/water/refractive_index": CURVE},
        {"/surfaces/cathode/detect": 0.9, "/surfaces/cathode/absorb": 0.1},
        {"/surfaces/paint": {"detect": 0.5}},
        {
            "/surfaces/cathode": {
                "film": {
                    "complex_index": {"real": 2.7, "imaginary": 1.5},
                    "thickness_nm": 20,
                    "efficiency": 0.5,
                }
            }
        },
        {"/run/velocity": "phase", "/run/events": 2},
        {"/sources/0/position": [0, -700, 0]},
        {"/geometry/items/0/shape/size": [30, 30, 30]},
        {"/geometry/items/-": {"mesh": aktis.Mesh(*cube()), "inside": "glass"}},
    ],
)
def test_set(changes):
    detector = aktis.Detector(cell())
    before = detector.run(seed=1)
    detector.set(changes)
    assert detector.run(seed=1).digest != before.digest
    assert_equal_to(detector, aktis.Detector(cell(), changes))


@pytest.mark.parametrize("position", [[-120, 40, 0], [2000, 0, 0], [0, 10, 25]])
def test_move(position):
    detector = aktis.Detector(cell())
    before = detector.run(seed=1)
    detector.move("block", position, TURN)
    changes = {"/geometry/items/0/position": position, "/geometry/items/0/rotation": TURN}
    assert detector.run(seed=1).digest != before.digest
    assert_equal_to(detector, aktis.Detector(cell(), changes))
    detector.move("block", [150, 0, 0], np.eye(3))
    assert detector.run(seed=1).digest == before.digest


def test_move_copies_of_a_mesh():
    def config(placements):
        item = {"name": "tile", "mesh": aktis.Mesh(*cube(60)), "placements": placements}
        return cell(item | {"inside": "glass", "surface": "cathode"})

    places = np.array([[-200.0, y, 0] for y in range(-400, 500, 100)])
    turns = np.tile(np.eye(3), (len(places), 1, 1))
    detector = aktis.Detector(config(aktis.Placements(places)))
    before = detector.run(seed=1)

    places[[5, 2]] = [[0, 0, -100], [0, 120, 0]]
    detector.move("tile", places[[5, 2]], copy=[5, 2])
    turns[4] = np.float32([[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]])
    detector.move("tile", rotation=turns[4], copy=4)
    assert_equal_to(detector, aktis.Detector(config(aktis.Placements(places, turns))))
    np.testing.assert_array_equal(detector.placements("tile").position, places)
    np.testing.assert_array_equal(detector.channels.position[3:], places)
    assert before.channels.position[3 + 5].tolist() == [-200, 100, 0]

    detector.move("tile", detector.placements("tile").position + [0, 0, -7])
    moved = aktis.Placements(places + [0, 0, -7], turns)
    assert_equal_to(detector, aktis.Detector(config(moved)))


def test_moves_and_optics_keep_each_other():
    detector = aktis.Detector(cell())
    detector.set("/surfaces/paint", {"detect": 1})
    detector.move("block", [0, 200, 0])
    detector.set("/materials/water/rayleigh_length", 200)
    changes = {"/surfaces/paint": {"detect": 1}, "/materials/water/rayleigh_length": 200}
    fresh = aktis.Detector(cell(), changes | {"/geometry/items/0/position": [0, 200, 0]})
    assert_equal_to(detector, fresh)
    assert list(detector.channels.name) == ["block", "pmt", "pmt", "pmt"]


def test_moves_are_part_of_the_config(program, tmp_path):
    detector = aktis.Detector(cell())
    detector.move("block", [0, 200, 0], TURN)
    detector.move("pmt", [[0, 0, -300], [9, 8, 500]], copy=[2, 0])
    detector.move("pmt", rotation=TURN, copy=2)
    block, pmt = detector.config["geometry"]["items"]
    assert block["position"] == [0, 200, 0]
    assert [sorted(move) for move in pmt["moves"]] == [
        ["copy", "position"],
        ["copy", "position", "rotation"],
    ]
    run = detector.run(output=tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5") as file:
        (tmp_path / "stored.json").write_text(file["config"].asstr()[()])
    assert program("run", "stored.json")["digest"] == run.digest

    places = detector.channels.position
    detector.set("/geometry/items/1/shape/radius", 70)
    np.testing.assert_array_equal(detector.channels.position, places)
    assert detector.placements("block").position.tolist() == [[0, 200, 0]]
    detector.set({"/geometry/items/0/position": [1, -150, 3], "/geometry/items/1/moves": []})
    assert detector.placements("block").position.tolist() == [[1, -150, 3]]
    assert detector.channels.position[:, 2].tolist() == [300] * 3


@needs("GEANT4")
def test_move_a_physical_volume(tmp_path):
    config, changes = EXAMPLES / "gdml_cell/config.json", {"/sources/0/photons": 2000}
    gdml = (EXAMPLES / "gdml_cell/cell.gdml").read_text()
    (tmp_path / "moved.gdml").write_text(gdml.replace('place" z="240"', 'place" z="100"'))
    detector = aktis.Detector(config, changes)
    before = detector.run(seed=1)
    assert detector.placements("ring").position.tolist() == [[0, 0, 240]]
    detector.move("ring", [0, 0, 100])
    assert detector.run(seed=1).digest != before.digest
    moved = changes | {"/geometry/gdml": tmp_path / "moved.gdml"}
    assert_equal_to(detector, aktis.Detector(config, moved))
    assert detector.config["geometry"]["moves"] == {"ring": [{"copy": 0, "position": [0, 0, 100]}]}
    detector.set("/geometry/segments", 48)
    assert detector.placements("ring").position.tolist() == [[0, 0, 100]]
    with pytest.raises(aktis.InputError, match="move them in that file"):
        detector.run({"type": "particle", "particle": "e-", "energy": 1})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.set("/surfaces/cathode/detect", 0.95), "/surfaces/cathode"),
        (lambda d: d.set({"/run/seed": 5, "/materials/water/absorption": 5}), "unknown key"),
        (lambda d: d.set("/materials", {"water": {"refractive_index": 1}}), "glass"),
        (lambda d: d.set("/materials/water/rayleigh_length", np.inf), "left out is infinite"),
        (lambda d: d.set("run/seed", 2), "JSON pointer"),
        (lambda d: d.set("/geometry/items/1/moves", [{"copy": 3}]), "moves/0/copy"),
        (lambda d: d.set("/geometry/items/1/moves", [{"copy": 1}] * 2), "moved twice"),
        (lambda d: d.set("/geometry/items/0/rotation/matrix", -np.eye(3)), "not a rotation"),
        (lambda d: d.move("blok", [0, 0, 0]), "blok"),
        (lambda d: d.move("block", [np.nan, 0, 0]), "not finite"),
        (lambda d: d.move("block", [1e12, 0, 0]), "within 1e9 mm"),
        (lambda d: d.move("block", rotation=2 * np.eye(3)), "not a rotation"),
        (lambda d: d.move("block", rotation=-np.eye(3)), "mirror"),
        (lambda d: d.move("block", rotation={"axis": [0, 0, 0], "angle": 1}), "/rotation/axis"),
        (lambda d: d.move("pmt", [0, 0, 0]), "each of the 3 copies"),
        (lambda d: d.move("pmt", [0, 0, 0], copy=3), "has 3, but the 3 copies"),
        (lambda d: d.move("pmt", [0, 0, 0], copy=-1), "has -1"),
        (lambda d: d.move("pmt", np.eye(3)[:2], copy=[1, 1]), "twice"),
    ],
)
def test_a_refused_change_changes_nothing(change, message):
    detector = aktis.Detector(cell())
    before, config = detector.run(seed=1), detector.config
    with pytest.raises(aktis.InputError, match=message):
        change(detector)
    assert (detector.run(seed=1).digest, detector.config) == (before.digest, config)
