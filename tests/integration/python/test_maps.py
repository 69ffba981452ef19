"""Maps, predictions and fits are those of the commands."""

import json

import aktis
import h5py
import numpy as np
import pytest
from support import FLASH, ROOT, TANK, assert_same, cell, cube, needs, write_stl

SMALL = {"/map/voxels": [3, 2, 2], "/map/photons": 3000, "/run/batch": 10000}
GRID = {"lower": [-500, -50, -50], "upper": [-100, 50, 50], "voxels": [2, 1, 1]}
LIGHT = {"photons": 2000, "wavelength": 400}


@pytest.fixture(scope="module")
def tank():
    return aktis.Detector(TANK, SMALL)


@pytest.fixture(scope="module")
def light_map(tank):
    return tank.map()


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda n, x: found.update({n: x[()]}) if hasattr(x, "dtype") else None)
        return found, dict(file.attrs)


def assert_sparse(matrix, found, group):
    assert len(matrix.data) > 0
    for part in "indptr", "indices", "data":
        np.testing.assert_array_equal(getattr(matrix, part), found[f"{group}/{part}"])


def test_a_map_is_the_programs(program, tmp_path, light_map):
    summary = program("map", TANK, "-o", "theirs.h5", changes=SMALL)
    theirs, attributes = datasets(tmp_path / "theirs.h5")
    assert (light_map.summary["digest"], light_map.summary["map"]) == (
        summary["digest"],
        summary["map"],
    )
    assert_sparse(light_map.visibility, theirs, "visibility")
    assert_sparse(light_map.times, theirs, "time")
    np.testing.assert_array_equal(light_map.error.data, theirs["visibility/error"])
    np.testing.assert_array_equal(light_map.time_edges, theirs["time/edges"])
    np.testing.assert_array_equal(light_map.photons, theirs["voxels/photons"])
    assert (light_map.voxels, light_map.upper.tolist()) == ((3, 2, 2), [650] * 3)
    assert light_map.visibility.shape == (12, summary["geometry"]["channels"])

    del theirs["summary"]
    for held in light_map, aktis.LightMap.load(tmp_path / "theirs.h5"):
        held.save(tmp_path / "ours.h5")
        ours = datasets(tmp_path / "ours.h5")
        assert json.loads(ours[0].pop("summary"))["digest"] == summary["digest"]
        np.testing.assert_equal(ours, (theirs, attributes))


def test_the_first_format_loads():
    file = ROOT / "tests/data/maps_format1/one_voxel.h5"
    assert_sparse(aktis.LightMap.load(file).visibility, datasets(file)[0], "visibility")
    with pytest.raises(aktis.InputError, match="not a file from `aktis map`"):
        aktis.LightMap.load(ROOT / "tests/data/run_format_1.h5")


def test_a_map_cannot_be_written_to(light_map):
    with pytest.raises(ValueError, match="read-only"):
        light_map.visibility.indices[0] = 10**9


def test_sparse_matrices_convert(light_map):
    pytest.importorskip("scipy")
    matrix = light_map.visibility
    np.testing.assert_array_equal(matrix.toarray(), matrix.tocsr().toarray())


def test_a_map_follows_changes_and_leaves_none():
    detector = aktis.Detector(cell())
    detector.move("block", [-300, 0, 120])
    detector.set("/materials/water/absorption_length", 500)
    before = detector.run().digest
    changes = {"/geometry/items/0/position": [-300, 0, 120], "/run/seed": 3}
    changes |= {"/materials/water/absorption_length": 500, "/map": GRID | LIGHT}
    ours, fresh = detector.map(**GRID, **LIGHT, seed=3), aktis.Detector(cell(), changes).map()
    assert ours.summary["digest"] == fresh.summary["digest"]
    np.testing.assert_array_equal(ours.visibility.toarray(), fresh.visibility.toarray())
    assert ours.times is None
    assert detector.run(seed=1).digest == before
    with pytest.raises(aktis.InputError, match='it needs a "map"'):
        detector.map()


@needs("KOKKOS_KERNELS")
def test_a_prediction_is_the_programs(program, tmp_path, tank, light_map):
    light_map.save(tmp_path / "map.h5")
    changes = {"/sources": [FLASH], "/run/events": 3}
    summary = program("predict", TANK, "--map=map.h5", "--sample", "-o", "p.h5", changes=changes)
    prediction = tank.predict(light_map, FLASH, events=3, seed=1, sample=True)
    assert prediction.summary["digest"] == summary["digest"]
    for name in "expected", "sampled":
        assert_sparse(getattr(prediction, name), datasets(tmp_path / "p.h5")[0], name)


@needs("KOKKOS_KERNELS")
def test_a_step_is_predicted_by_its_voxel(tank, light_map):
    step = aktis.Steps([600, 600, 600], deposit=2)
    prediction = tank.predict(light_map, step, nearest=True)
    assert prediction.sampled is None
    wanted = 2 * 1000 * light_map.visibility.toarray()[-1:]
    np.testing.assert_allclose(prediction.expected.toarray(), wanted, rtol=1e-5)


@needs("NLOPT")
@pytest.mark.parametrize("live", [False, True])
def test_fits_are_the_programs(program, tmp_path, tank, light_map, live):
    light_map.save(tmp_path / "map.h5")
    tank.run(FLASH, events=2, seed=9, output=tmp_path / "run.h5")
    means = [] if live else ["--map=map.h5"]
    program("fit", TANK, "--observed=run.h5", *means, "-o", "fits.h5", changes=SMALL)
    signals = tank.run(FLASH, events=2, seed=9).signals
    fits = tank.fit(signals[::-1], None if live else light_map)
    with h5py.File(tmp_path / "fits.h5") as file, h5py.File(tmp_path / "run.h5") as run:
        columns = dict(file["fits"])
        assert fits.converged.tolist() == [bool(x) for x in columns.pop("converged")]
        assert_same(fits, columns)
        assert_same(tank.fit(run["signals"], None if live else light_map), columns)


@needs("KOKKOS_KERNELS")
@needs("NLOPT")
def test_a_map_of_other_optics_is_refused(light_map):
    murky = aktis.Detector(TANK, {"/materials/water/absorption_length": 500})
    signals = murky.run(FLASH).signals
    words = "differs: /materials/water/absorption_length is 500"
    for work in (
        lambda **accept: murky.predict(light_map, FLASH, **accept),
        lambda **accept: murky.fit(signals, light_map, **accept),
    ):
        with pytest.raises(aktis.InputError, match=f'{words}.*accept="detector"'):
            work(accept="spectrum")
        with pytest.warns(aktis.AktisWarning) as caught:
            work(accept=["detector"])
        assert words in str(caught[0].message)
        with pytest.raises(TypeError, match="accept must hold names"):
            work(accept=True)


def with_cube(mesh, **more):
    return cell({"name": "cube", "mesh": mesh, "inside": "glass", **more})


def predicts(detector, light_map):
    return detector.predict(light_map, FLASH | {"position": [-300, 0, 0]}).summary["expected"]


@needs("KOKKOS_KERNELS")
def test_meshes_and_placements_in_memory_count_by_their_contents():
    def build(side, z):
        places = aktis.Placements([[0, 0, z]])
        return aktis.Detector(with_cube(aktis.Mesh(*cube(side)), placements=places))

    light_map = build(100, -200).map(**GRID, **LIGHT)
    detector = build(100, -200)
    expected = predicts(detector, light_map)
    detector.set("/geometry/items/2/mesh", aktis.Mesh(*cube(100)))
    assert predicts(detector, light_map) == expected > 0
    detector.move("cube", [0, 0, -300])
    for other in detector, build(120, -200), build(100, -250):
        with pytest.raises(aktis.InputError, match="another detector.*/geometry"):
            predicts(other, light_map)


@needs("KOKKOS_KERNELS")
def test_a_file_counts_as_it_was_read(tmp_path):
    detectors = []
    for side in 100, 120:
        write_stl(tmp_path / "cube.stl", *cube(side))
        detectors.append(aktis.Detector(with_cube(tmp_path / "cube.stl")))
    light_map = detectors[0].map(**GRID, **LIGHT)
    assert predicts(detectors[0], light_map) > 0
    with pytest.raises(aktis.InputError, match="another detector"):
        predicts(detectors[1], light_map)


@needs("KOKKOS_KERNELS")
@pytest.mark.parametrize("has_hashes", [False, True])
def test_maps_of_other_versions_go_by_the_config(tmp_path, has_hashes):
    write_stl(tmp_path / "cube.stl", *cube())
    detector = aktis.Detector(with_cube("cube.stl"), folder=tmp_path)
    detector.map(**GRID, **LIGHT).save(tmp_path / "map.h5")
    with h5py.File(tmp_path / "map.h5", "a") as file:
        provenance, config = (json.loads(file.pop(key)[()]) for key in ("provenance", "config"))
        del config["geometry"]["items"][2]["unit"]  # a default that it did not know
        provenance["version"], provenance["detector"]["/geometry"] = "0.0.1", "its own meshes"
        file["config"] = json.dumps(config)
        if has_hashes:
            file["provenance"] = json.dumps(provenance)
    light_map = aktis.LightMap.load(tmp_path / "map.h5")
    assert predicts(aktis.Detector(with_cube(tmp_path / "cube.stl")), light_map) > 0
    detector.set("/materials/glass/refractive_index", 1.6)
    with pytest.raises(aktis.InputError, match="another detector"):
        predicts(detector, light_map)
    if has_hashes:
        write_stl(tmp_path / "cube.stl", *cube(120))
        with pytest.raises(aktis.InputError, match="cube.stl.* has other contents"):
            predicts(aktis.Detector(with_cube("cube.stl"), folder=tmp_path), light_map)


@needs("NLOPT")
def test_bad_fits(tank, light_map):
    signals = {"event": 0, "channel": [1, 2], "time": [30, 31], "charge": 1}
    for change, message in [
        ({"channel": [1, 1]}, "second signal on channel 1"),
        ({"channel": [1, 1000]}, "channel, row 1"),
        ({"time": [np.nan, 1]}, "time, row 0"),
        ({"charge": [1, 2, 3]}, "rows differ"),
    ]:
        with pytest.raises(aktis.InputError, match=message):
            tank.fit(signals | change, light_map)
    with pytest.raises(TypeError, match="as run.signals has"):
        tank.fit(tank.run(FLASH).hits, light_map)
    with pytest.raises(TypeError, match="LightMap.load"):
        tank.fit(signals, "map.h5")
    moved = aktis.Detector(TANK)
    moved.move("pmt", [0, 0, 0], copy=5)
    with pytest.raises(aktis.InputError, match="channel 5 does not lie where"):
        moved.fit(signals, light_map)


@needs("NLOPT")
def test_rows_of_silent_channels_do_not_count_in_a_fit(tank, light_map):
    signals = tank.run(FLASH | {"photons": 300}, seed=4).signals
    silent = np.setdiff1d(np.arange(len(tank.channels)), signals.channel)
    assert len(silent) > 2
    # Half have no charge, and half have one below the threshold.
    rows = {"event": 0 * silent, "channel": silent, "time": 0 * silent, "charge": silent % 2 * 0.01}
    dense = {name: np.concatenate([signals[name], rows[name]]) for name in rows}
    assert_same(tank.fit(dense, light_map), dict(tank.fit(signals, light_map)))


@needs("KOKKOS_KERNELS")
def test_a_map_of_the_first_releases_argon_is_refused(tmp_path):
    detector = aktis.Detector(cell(), {"/materials/water": {"builtin": "liquid_argon"}})
    detector.map(**GRID, **LIGHT | {"wavelength": FLASH["wavelength"]}).save(tmp_path / "map.h5")
    assert predicts(detector, aktis.LightMap.load(tmp_path / "map.h5")) > 0
    with h5py.File(tmp_path / "map.h5", "a") as file:
        del file["provenance"]
    with pytest.raises(aktis.InputError, match="liquid_argon had another Rayleigh length"):
        predicts(detector, aktis.LightMap.load(tmp_path / "map.h5"))
