"""Pictures are those of `aktis render`."""

import json

import aktis
import numpy as np
import pytest
from support import cell, needs, python

SIZE = {"size": (200, 130), "samples": 4}


def digest_of(image):
    """FNV-1a over opaque pixels, as in the program's summary."""
    digest = 0xCBF29CE484222325
    for red, green, blue in image.reshape(-1, 3).tolist():
        digest = (digest ^ (0xFF000000 | red << 16 | green << 8 | blue)) * 0x100000001B3 % 2**64
    return f"{digest:016x}"


@pytest.fixture
def render(program, tmp_path):
    def run(*words, changes=None):
        (tmp_path / "config.json").write_text(json.dumps(cell()))
        size = "--size=200x130", "--samples=4"
        return program("render", "config.json", *words, *size, "-o", "theirs.png", changes=changes)

    return run


@needs("PNG")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, []),
        (
            {"angles": (10, -30.5), "fov": 50, "cut": [0, 1, 0, 5], "hide": "block", "up": "y"},
            ["--from=10,-30.5", "--fov=50", "--cut=0,1,0,5", "--hide=block", "--up=y"],
        ),
        (
            {"position": np.float32([900, 0, 0]), "target": [0, 0, 100], "opacity": {"pmt": 0.5}},
            ["--position=900,0,0", "--target=0,0,100", "--opacity=pmt=0.5"],
        ),
        (
            {"colour": "medium", "background": "white", "title": "A", "mark": ["faults"]},
            ["--colour=medium", "--background=white", "--title=A", "--mark=faults"],
        ),
        ({"opaque": True, "legend": False}, ["--opaque", "--no-legend"]),
        ({"lit": True, "photons": 5000}, ["--lit", "--photons=5000"]),
    ],
)
def test_a_moved_detector(render, tmp_path, arguments, words):
    wanted = render(*words, changes={"/geometry/items/0/position": [0, -200, 0]})
    detector = aktis.Detector(cell())
    detector.move("block", [0, -200, 0])
    image = detector.render(**SIZE, **arguments, output=tmp_path / "ours.png")
    assert (image.shape, image.dtype) == ((130, 200, 3), np.uint8)
    assert digest_of(image) == wanted["digest"]
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "theirs.png").read_bytes()


@needs("PNG")
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, []),
        (
            {"event": 2, "colour": "time", "range": (0, 3), "tracks": 20, "mark": "lost"},
            ["--event=2", "--colour=time", "--range=0,3", "--tracks=20", "--mark=lost"],
        ),
        ({"event": "all"}, ["--event=all"]),
    ],
)
def test_an_event(render, tmp_path, arguments, words):
    detector = aktis.Detector(cell(), {"/run/events": 3, "/output/save": ["hits", "tracks"]})
    detector.run(output=tmp_path / "run.h5")
    wanted = render("run.h5", *words)["digest"]
    for run in detector.run(seed=1), tmp_path / "run.h5":
        assert digest_of(detector.render(run, **SIZE, **arguments)) == wanted


def test_a_run_is_drawn_without_a_file():
    done = python("""
import resource
from support import cell
detector = aktis.Detector(cell())
run = detector.run(save=["hits", "tracks"])
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(detector.render(run, size=(20, 10)).shape)
""")
    assert done.stdout == "(10, 20, 3)\n", done.stderr


def test_bad_pictures():
    detector = aktis.Detector(cell())
    for arguments, message in [
        ({"size": (0, 10)}, "size"),
        ({"position": [np.nan, 0, 0]}, "position"),
        ({"hide": "nothing"}, "^hide: .*nothing"),
        ({"angles": (1, 2, 3)}, "^angles: expected 2 numbers"),
        ({"photons": 1e3}, "^photons: .*lit picture"),
        ({"event": -1}, "^event: "),
        ({"run": detector.run(), "event": 1}, "the run has 1 event"),
        ({"run": detector.run(), "tracks": 5}, "^the run: it holds no tracks"),
    ]:
        with pytest.raises(aktis.InputError, match=message):
            detector.render(**arguments)
