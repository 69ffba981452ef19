"""Bad input is refused clearly, and doubtful input brings a warning."""

import copy
import json

import aktis
import numpy as np
import pytest
from support import FLASH, cell, cube, python

VERTICES, TRIANGLES = cube()
UP = [0, 0, 1]


@pytest.fixture(scope="module")
def detector():
    return aktis.Detector(cell())


@pytest.mark.parametrize(
    "text", ['{"geometry": {"world": "watr"}}', '{"geometry": ', '{"geometry": {"\xe9": 1}}', None]
)
def test_messages_are_the_programs(program, tmp_path, text):
    file = tmp_path / "config.json"
    if text is not None:
        file.write_text(text, encoding="latin-1")
    with pytest.raises(ValueError) as theirs:
        program("run", file)
    with pytest.raises(aktis.InputError) as ours:
        aktis.Detector(file)
    assert str(ours.value) == str(theirs.value)
    assert isinstance(ours.value, ValueError)


def test_warnings_are_the_programs_and_point_at_the_caller(program, tmp_path):
    file = tmp_path / "config.json"
    file.write_text(
        json.dumps(cell({"shape": {"type": "sphere", "radius": 130}, "inside": "glass"}))
    )
    with pytest.warns(aktis.AktisWarning) as caught:
        aktis.Detector(file)
    summary = program("run", file)
    ours = [warning.message for warning in caught]
    assert [str(warning).split("\n")[0] for warning in ours] == summary["warnings"]
    assert [(w.code, w.place) for w in ours] == [
        (d["code"], d["place"]) for d in summary["diagnostics"]
    ]
    assert caught[0].filename == __file__


def test_a_run_warns_of_its_fates():
    detector = aktis.Detector(cell(), {"/run/max_steps": 1})
    with pytest.warns(aktis.AktisWarning, match="reached the limit of 1 step") as caught:
        detector.run()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: aktis.Mesh(VERTICES[:, :2], TRIANGLES), ValueError, r"\(N, 3\).*not \(8, 2\)"),
        (lambda: aktis.Mesh(VERTICES, TRIANGLES.ravel()), ValueError, r"not \(36,\)"),
        (lambda: aktis.Mesh(VERTICES, TRIANGLES + 1), ValueError, "has 8, but the 8 vertices"),
        (lambda: aktis.Mesh(VERTICES, TRIANGLES - 1), ValueError, "has -1"),
        (lambda: aktis.Mesh(VERTICES, TRIANGLES + 2**32), ValueError, "has 4294967296"),
        (lambda: aktis.Mesh(VERTICES, TRIANGLES * 1.0), TypeError, "integers, not float64"),
        (lambda: aktis.Mesh(VERTICES * [1, np.nan, 1], TRIANGLES), ValueError, "row 0.*finite"),
        (lambda: aktis.Mesh(VERTICES * 1j, TRIANGLES), TypeError, "complex128"),
        (lambda: aktis.Mesh([[0, 0, 0], [1, 1]], TRIANGLES), ValueError, "rectangular"),
        (lambda: aktis.Placements(np.zeros((2, 3)), [np.eye(3)] * 3), ValueError, "rows differ"),
        (lambda: aktis.Photons(VERTICES, UP, [400, 500]), ValueError, "position has 8, wave"),
        (lambda: aktis.Photons(VERTICES, UP, np.ones((8, 1))), ValueError, r"not \(8, 1\)"),
        (lambda: aktis.Photons(0, UP, 400), ValueError, "position must have the shape"),
        (lambda: aktis.Photons(UP, UP, "400"), TypeError, "real numbers"),
        (lambda: aktis.Photons(UP, UP, np.ma.masked_less([1, 400], 2)), ValueError, "masked"),
        (lambda: aktis.Steps(UP, deposit=1, material=3), TypeError, "names"),
        (lambda: aktis.Detector(cell() | {"run": {"seed": {1}}}), TypeError, "/run/seed.*set"),
        (lambda: aktis.Detector(cell() | {1: 2}), TypeError, "key must be a string"),
        (lambda: aktis.Detector(cell(), backend="abacus"), ValueError, "not in this build"),
        (lambda: aktis.Detector(cell(), device=99), ValueError, "no device 99"),
        (lambda: aktis.Steps(UP, deposit=1, material=["oil", None]), TypeError, "names"),
        (lambda: aktis.Detector(cell(), ["/run/seed=2"]), TypeError, "must be a dict"),
        (lambda: aktis.Detector(cell()).move(0, UP), TypeError, "by its name"),
        (lambda: aktis.LightMap("map.h5"), TypeError, "LightMap.load"),
        (lambda: aktis.Detector("a.json", folder="b"), ValueError, "folder is for a dict"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize(
    ("keys", "error", "message"),
    [
        ({"mesh": aktis.Mesh(VERTICES, TRIANGLES[1:])}, ValueError, "items/2.*mesh is open"),
        ({"mesh": aktis.Mesh(VERTICES[:0], TRIANGLES[:0])}, ValueError, "items/2.*triangle"),
        ({"shape": aktis.Mesh(VERTICES, TRIANGLES)}, TypeError, 'value of "mesh"'),
        (
            {"mesh": aktis.Mesh(*cube()), "placements": aktis.Placements(UP, np.zeros((3, 3)))},
            ValueError,
            "items/2.*not a rotation",
        ),
    ],
)
def test_bad_items(keys, error, message):
    with pytest.raises(error, match=message):
        aktis.Detector(cell({"inside": "glass"} | keys))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": aktis.Photons([UP, [0, np.nan, 0]], UP, 400)}, "row 1.*not a number"),
        ({"sources": aktis.Photons(UP, [UP, [0, 0, 0]], 400)}, "row 1.*direction is zero"),
        ({"sources": aktis.Photons(UP, UP, np.inf)}, "wavelength must be from"),
        ({"sources": aktis.Photons(UP, UP, 400, polarization=UP)}, "perpendicular"),
        ({"sources": aktis.Photons(UP, UP, 400, event=-1), "events": 2}, "event must be from 0"),
        ({"sources": aktis.Photons(UP, UP, 400, event=0.5)}, "whole number"),
        ({"sources": aktis.Steps(UP)}, "beta0.*deposit"),
        ({"sources": aktis.Steps(UP, deposit=1, material="oil")}, "no material"),
        ({"sources": FLASH | {"photons": -5}}, "/sources/0/photons.*negative"),
        ({"sources": []}, "no photons"),
        ({"events": 0}, "/run/events"),
        ({"seed": 2**64}, "/run/seed"),
        ({"seed": np.nan}, "finite"),
        ({"save": "hit"}, "hits"),
        ({"save": "signals"}, "readout"),
        ({"output": "no/such/folder.h5"}, "no/such"),
    ],
)
def test_bad_runs(detector, arguments, message):
    before = detector.run(seed=1).digest
    with pytest.raises(aktis.InputError, match=message):
        detector.run(**arguments)
    assert detector.run(seed=1).digest == before


def test_a_config_within_itself_is_refused():
    config = cell()
    config["run"] = config
    with pytest.raises(aktis.InputError, match="levels within each other"):
        aktis.Detector(config)


def test_a_detector_cannot_be_copied(detector):
    with pytest.raises(TypeError, match="build another"):
        copy.copy(detector)


def test_lost_light_raises_and_keeps_the_result(tmp_path):
    sheet = {"shape": {"type": "sphere", "radius": 20}, "inside": "glass", "outside": "glass"}
    detector = aktis.Detector(cell(sheet | {"position": [0, -100, 0]}))
    with (
        pytest.warns(aktis.AktisWarning, match="got lost"),
        pytest.raises(aktis.LostLightError, match="max_lost_fraction") as raised,
    ):
        detector.run(output=tmp_path / "run.h5")
    run = raised.value.result
    assert run.summary["fates"]["lost"] > 0 and (tmp_path / "run.h5").exists()
    detector.set("/run/max_lost_fraction", 0.1)
    with pytest.warns(aktis.AktisWarning, match="got lost"):
        assert detector.run(seed=run.seed).digest == run.digest


def test_exhausted_memory_is_a_memory_error():
    done = python("""
import resource
from support import FLASH, cell
detector = aktis.Detector(cell(), {"/run/batch": 2**30}, backend="serial")
detector.run()
in_use = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (in_use + 2**28,) * 2)
try:
    detector.run(FLASH | {"photons": 2**26}, save=[])
except MemoryError as error:
    print(error, detector.run().summary["photons"])
""")
    assert "a smaller /run/batch" in done.stdout and done.stdout.endswith(" 3000\n"), done.stderr
