"""Checks and traces are those of `aktis check` and `aktis trace`."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import aktis
import pytest
from support import FLASH, assert_same, cell, cube

Program = Callable[..., dict[str, Any]]


def test_findings_are_the_programs(program: Program, tmp_path: Path) -> None:
    file = tmp_path / "config.json"
    file.write_text(json.dumps(cell() | {"sources": []}))
    wanted = program("check", file)["findings"]
    assert wanted
    for findings in aktis.check(file), aktis.Detector(file).check():
        rows = [dataclasses.asdict(finding) for finding in findings]
        assert [{key: row[key] for key in wanted[0]} for row in rows] == wanted


def test_a_check_follows_moves() -> None:
    detector = aktis.Detector(cell())
    assert detector.check() == []
    with pytest.warns(aktis.AktisWarning, match="overlap"):
        detector.move("block", [0, 0, 220])
    (finding,) = detector.check()
    assert (finding.kind, sorted(finding.solids)) == ("overlap", ["block", "pmt"])
    assert "[overlap]" in str(finding) and finding.remedy in str(finding)


def test_a_config_that_a_detector_refuses_can_be_checked() -> None:
    vertices, triangles = cube()
    item = {"mesh": aktis.Mesh(vertices, triangles[1:]), "inside": "glass"}
    config, away = cell(item), {"/geometry/items/2/position": [0, -300, 0]}
    with pytest.raises(aktis.InputError, match="open"):
        aktis.Detector(config, away)
    hole = aktis.check(config, away)[0]
    assert (hole.severity, hole.kind) == ("fault", "hole")
    assert hole.position is not None and hole.position[1] < -200
    with pytest.raises(aktis.InputError, match="2 ids"):
        aktis.check(cell(), {"/channel_ids": [1, 2]})


def test_a_trace_is_the_photons_track_in_its_run() -> None:
    detector = aktis.Detector(cell())
    detector.run()  # so that the next seed is not the config's
    run = detector.run(FLASH | {"photons": 300}, events=2, save=["hits", "tracks"])
    hit = run.hits[-1]
    trace = detector.trace(
        FLASH | {"photons": 300}, events=2, event=hit.event, photon=hit.photon, seed=run.seed
    )
    rows = (run.tracks.event == 1) & (run.tracks.photon == hit.photon)
    assert_same(trace.states, dict(run.tracks[rows]))
    assert (trace.fate, trace.secondaries) == (aktis.Process.DETECTED, 0)
    assert trace.solids[trace.states.solid[-1]] == "pmt"
    assert f"photon {hit.photon} of event 1" in str(trace)


def test_a_trace_takes_the_configs_seed_and_uses_up_none(program: Program, tmp_path: Path) -> None:
    file = tmp_path / "config.json"
    file.write_text(json.dumps(cell()))
    detector = aktis.Detector(file)
    wanted = [step["position"] for step in program("trace", file, "--photon=7")["track"]]
    assert detector.trace(photon=7).states.position.tolist() == wanted
    assert detector.run().seed == 1
    assert detector.trace(photon=7).states.position.tolist() == wanted


def test_a_warning_of_lost_light_shows_how_to_trace_it() -> None:
    sheet = {"shape": {"type": "sphere", "radius": 20}, "inside": "glass", "outside": "glass"}
    config = cell(sheet | {"position": [0, -100, 0]})
    detector = aktis.Detector(config, {"/run/max_lost_fraction": 1})
    with pytest.warns(aktis.AktisWarning, match="Detector.check") as caught:
        detector.run(seed=5)
    warning = caught[0].message
    assert isinstance(warning, aktis.AktisWarning) and warning.code == "lost-photons"
    assert "aktis check" not in str(warning) and "--" not in str(warning)
    assert eval(str(warning).splitlines()[1]).fate == aktis.Process.LOST


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"event": 1}, "^event: .* to 0"),
        ({"photon": 3000}, "^photon: .* to 2,999"),
        ({"photon": -1}, "^photon: "),
        ({"photon": 0.5}, "whole number"),
        ({"sources": []}, "no photons"),
    ],
)
def test_bad_traces(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(aktis.InputError, match=message):
        aktis.Detector(cell()).trace(**arguments)
