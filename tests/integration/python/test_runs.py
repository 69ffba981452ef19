"""Runs give what the program gives, as arrays."""

import gc
import json
import math
import pickle

import aktis
import h5py
import numpy as np
import pytest
from support import EXAMPLES, FLASH, TANK, assert_same, cell, cube, needs, write_stl

EVERYTHING = ["hits", "tracks", "photoelectrons", "signals"]


def leaves(group):
    return {name: x for name, x in group.items() if isinstance(x, h5py.Dataset)}


@pytest.mark.parametrize("name", ["water_tank", "lar_tpc", "wrapped_crystal"])
def test_examples_give_the_programs_summary(program, name):
    config, changes = EXAMPLES / name / "config.json", {"/sources/0/photons": 2000}
    theirs = program("run", config, "-o", "hits.h5", changes=changes)
    ours = aktis.Detector(config, changes).run(seed=theirs["seed"]).summary
    del theirs["seconds"], ours["seconds"]
    assert ours == theirs


def test_every_backend_gives_the_same_rows():
    names = [name for name, devices in aktis.backends().items() if devices]
    runs = [aktis.Detector(cell(), backend=name).run(events=3) for name in names]
    assert [run.summary["backend"] for run in runs] == names
    for run in runs:
        assert run.digest == runs[-1].digest
        assert_same(run.hits, dict(runs[-1].hits))


def test_tables_equal_the_programs_file(program, tmp_path):
    changes = {"/sources": [FLASH], "/run/events": 3, "/run/batch": 700, "/output/save": EVERYTHING}
    program("run", TANK, "-o", "run.h5", changes=changes)
    run = aktis.Detector(TANK, changes).run()
    with h5py.File(tmp_path / "run.h5") as file:
        for name in "hits", "photoelectrons", "signals":
            assert_same(getattr(run, name), leaves(file[name]))
        for name in "initial", "final":
            assert_same(getattr(run, name), leaves(file["photons"]) | leaves(file["photons"][name]))
        points = leaves(file["tracks"])
        lengths = np.diff(points.pop("indptr")[:]).astype(int)
        assert_same(run.tracks, points)
        assert_same(
            run.tracks, {n: np.repeat(x[:], lengths) for n, x in leaves(file["photons"]).items()}
        )
        channels = leaves(file["channels"])
        assert list(channels.pop("name").asstr()) == list(run.channels.name)
        np.testing.assert_array_equal(run.counts, channels.pop("hits"))
        assert_same(run.channels, channels)
        assert tuple(file["names/materials"].asstr()) == run.materials
        assert tuple(file["names/solids"].asstr()) == run.solids
        assert list(file["names/processes"].asstr()) == [p.name.lower() for p in aktis.Process]
    assert (run.hits.track == -1).all()
    assert run.tracks.steps.tolist() == [step for n in lengths for step in range(n)]
    assert ((run.final.flags & aktis.Process.DETECTED.flag) != 0).sum() == len(run.hits)


def test_output_streams_the_rows_to_a_file(tmp_path):
    detector = aktis.Detector(cell())
    streamed = detector.run(output=tmp_path / "run.h5", save=["hits", "photons"])
    assert not hasattr(streamed, "hits")
    with h5py.File(tmp_path / "run.h5") as file:
        assert_same(detector.run(seed=streamed.seed).hits, leaves(file["hits"]))
        assert len(file["photons/event"]) == FLASH["photons"]
        assert streamed.counts.sum() == len(file["hits/event"])


def test_arrays_are_the_cpp_buffers_and_outlive_everything():
    detector = aktis.Detector(cell())
    run = detector.run(save=["hits", "photons"])
    times, final = run.hits.time, run.final
    kept = times.copy(), final.position.copy()
    assert not times.flags.owndata and times.flags.c_contiguous and times.flags.writeable
    assert np.shares_memory(times, run.hits["time"])
    assert final.position.strides == (80, 8)  # a view of the photons' states
    detector.run(seed=2, save=["hits", "photons"])
    del detector, run
    gc.collect()
    np.testing.assert_array_equal(times, kept[0])
    np.testing.assert_array_equal(final.position, kept[1])


def test_tables_choose_rows_and_runs_pickle():
    run = aktis.Detector(cell()).run(events=3)
    second = run.hits[run.hits.event == 1]
    assert isinstance(second, aktis.Hits)
    assert len(second) == np.count_nonzero(run.hits.event == 1) > 0
    assert second[0].position.tolist() == second.position[0].tolist()
    assert [row.channel for row in second[:4]] == second.channel[:4].tolist()
    assert "time" in second and "charge" not in second
    assert run.digest in str(run) and run.digest in repr(run)
    assert_same(pickle.loads(pickle.dumps(run)).hits, dict(run.hits))
    with pytest.raises(AttributeError, match=r'save=\["photons"\]'):
        _ = run.final
    with pytest.raises(AttributeError, match="readout"):
        _ = run.signals


def test_arguments_hold_for_one_run():
    detector = aktis.Detector(cell() | {"run": {"events": 2, "max_steps": 500}})
    first, config = detector.run(), detector.config
    far = FLASH | {"position": [900, 0, 0]}
    other = detector.run([far, FLASH], seed=7)
    fresh = cell() | {"sources": [far, FLASH], "run": {"seed": 7, "max_steps": 500}}
    assert other.digest == aktis.Detector(fresh).run().digest
    assert (detector.run(seed=first.seed).digest, detector.config) == (first.digest, config)


def test_meshes_and_placements_equal_their_files(tmp_path):
    vertices, triangles = cube(70.1)
    write_stl(tmp_path / "cube.stl", vertices, triangles)
    c, s = math.cos(0.3), math.sin(0.3)
    turn, places = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]), [[-150, 0, 0], [0, 150.5, 0]]
    np.savetxt(tmp_path / "places.csv", [[*p, *turn.ravel()] for p in places], delimiter=",")
    item = {"name": "cube", "inside": "glass", "surface": "cathode"}
    files = cell(item | {"mesh": "cube.stl", "placements": "places.csv"})
    wanted = aktis.Detector(files, folder=tmp_path).run()
    assert wanted.summary["detected_by_solid"]["cube"] > 0

    strided = np.asfortranarray(np.repeat(vertices, 2, axis=0).astype(">f4"))[::2]
    for mesh in (vertices.astype(np.float32), triangles), (strided, triangles.astype(np.uint8)):
        arrays = {"mesh": aktis.Mesh(*mesh), "placements": aktis.Placements(places, turn)}
        assert aktis.Detector(cell(item | arrays)).run().digest == wanted.digest


def test_one_mesh_is_shared_by_its_items():
    item = {"mesh": aktis.Mesh(*cube()), "inside": "glass"}
    config = cell(item | {"position": [0, 200, 0]}, item | {"position": [0, -200, 0]})
    geometry = aktis.Detector(config).run().summary["geometry"]
    assert (geometry["triangles"], geometry["placed_triangles"]) == (12, 24)


def test_a_beam_of_photons_meets_fresnel_and_the_clock():
    slab = {"mesh": aktis.Mesh(*cube(100)), "inside": "glass"}
    ball = {"shape": {"type": "sphere", "radius": 500}, "inside": "air", "surface": "sensor"}
    config = {
        "materials": {"air": {"refractive_index": 1}, "glass": {"refractive_index": 1.5}},
        "surfaces": {"sensor": {"detect": 1}},
        "geometry": {"world": "air", "items": [ball, slab]},
    }
    count = 20000
    photons = aktis.Photons([0, 0, -100], [0, 0, 1], 400, time=5, track=np.arange(count))
    hits = aktis.Detector(config).run(photons).hits
    np.testing.assert_array_equal(hits.track, np.arange(count))
    through = hits[hits.direction[:, 2] > 0]
    share = (1 - 0.04) / (1 + 0.04)
    assert abs(len(through) - share * count) < 4 * math.sqrt(count * share * (1 - share))
    assert through.time.min() == pytest.approx(5 + 650 / 299.792458, abs=1e-5)


def test_photons_equal_their_file(tmp_path):
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(2000, 7))
    event = rng.integers(0, 4, len(rows))
    columns = {"position": 10 * rows[:, :3], "direction": rows[:, 3:6], "time": rows[:, 6]}
    with h5py.File(tmp_path / "photons.h5", "w") as file:
        file.update(columns | {"event": event, "wavelength": np.full(len(rows), 410.0)})
    detector = aktis.Detector(cell(), folder=tmp_path)
    wanted = detector.run({"type": "photons", "file": "photons.h5"})
    photons = aktis.Photons(**columns, wavelength=410, event=event)
    run = detector.run(photons, seed=1)
    assert (run.digest, run.summary["events"]) == (wanted.digest, 4)
    longer = detector.run(photons, events=6, seed=1)
    assert (longer.digest, longer.summary["events"]) == (wanted.digest, 6)
    assert aktis.Detector(cell() | {"sources": [photons]}).run().digest == wanted.digest


def test_no_photons_give_empty_tables():
    run = aktis.Detector(cell()).run(
        aktis.Photons(np.empty((0, 3)), [0, 0, 1], 400), save=["hits", "tracks"]
    )
    assert run.hits.position.shape == run.tracks.position.shape == (0, 3)
    assert run.counts.tolist() == [0, 0, 0]


def test_steps_equal_their_file(program, tmp_path):
    (tmp_path / "steps.csv").write_text(
        "event,track,x0,y0,z0,x1,y1,z1,t0,deposit,material\n"
        "1,7,0,0,0,0,0,40,2,0.5,water\n0,9,100,0,0,0,50,0,3,1.5,\n"
    )
    sources = [{"type": "steps", "file": str(tmp_path / "steps.csv")}]
    wanted = program("run", TANK, changes={"/sources": sources})
    steps = aktis.Steps(
        [[0, 0, 0], [100, 0, 0]],
        [[0, 0, 40], [0, 50, 0]],
        t0=[2, 3],
        deposit=[0.5, 1.5],
        event=[1, 0],
        track=[7, 9],
        material=["water", ""],
    )
    run = aktis.Detector(TANK).run(steps, seed=wanted["seed"])
    assert (run.digest, run.summary["readout"]) == (wanted["digest"], wanted["readout"])
    assert set(zip(run.hits.event, run.hits.track, strict=True)) == {(0, 9), (1, 7)}


def test_steps_radiate_by_frank_and_tamm():
    index = {"wavelength": np.array([300, 600]), "value": np.full(2, 1.33)}
    config = {"materials": {"water": {"refractive_index": index}}, "geometry": {"world": "water"}}
    run = aktis.Detector(config).run(aktis.Steps([0, 0, 0], [0, 0, 500], beta0=1, charge=-1))
    mean = 2 * math.pi / 137.036 * 500e6 * (1 / 300 - 1 / 600) * (1 - 1 / 1.33**2)
    assert abs(run.summary["photons"] - mean) < 4 * math.sqrt(mean)


@needs("GEANT4")
def test_gdml_gives_the_programs_digest(program):
    config, changes = EXAMPLES / "gdml_cell/config.json", {"/sources/0/photons": 2000}
    wanted = program("run", config, "-o", "hits.h5", changes=changes)
    assert aktis.Detector(config, changes).run(seed=wanted["seed"]).digest == wanted["digest"]


def test_a_config_file_survives_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps(cell()))
    (tmp_path / "length.csv").write_text("300,700\n600,700\n")
    detector = aktis.Detector("config.json")
    monkeypatch.chdir(tmp_path.parent)
    detector.set("/materials/water/absorption_length", "length.csv")
    fresh = aktis.Detector(cell(), {"/materials/water/absorption_length": 700})
    assert detector.run().digest == fresh.run().digest
