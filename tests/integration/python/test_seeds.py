"""Calls draw fresh random numbers, and scripts repeat."""

import aktis
import h5py
import pytest
from support import FLASH, cell, needs, python

SENSOR = {
    "materials": {"air": {"refractive_index": 1}},
    "surfaces": {"cathode": {"detect": 0.25, "absorb": 0.75}},
    "geometry": {
        "world": "air",
        "items": [
            {"shape": {"type": "sphere", "radius": 9}, "inside": "air", "surface": "cathode"}
        ],
    },
}
GRID = {"lower": [-9] * 3, "upper": [9] * 3, "voxels": [1, 1, 1], "photons": 999, "wavelength": 420}


@pytest.mark.parametrize("one_detector", [True, False])
def test_single_photons_are_detected_with_the_sensors_efficiency(one_detector):
    first, photon = aktis.Detector(SENSOR), aktis.Photons([0, 0, 0], [1, 0, 0], 420)
    detectors = (first if one_detector else aktis.Detector(SENSOR) for _ in range(400))
    hits = sum(detector.run(photon).counts.sum() for detector in detectors)
    assert hits == pytest.approx(100, abs=5 * (400 * 0.25 * 0.75) ** 0.5)


def test_a_script_repeats_and_starts_with_the_programs_seed():
    script = "from support import cell\n"
    script += "for d in [aktis.Detector(cell() | {'run': {}}) for _ in 'ab'] * 2:\n"
    script += "    run = d.run(); print(run.seed, run.digest)"
    lines = python(script).stdout.splitlines()
    assert lines == python(script).stdout.splitlines()
    assert len(set(lines)) == 4 and lines[0].startswith("1 ")


def test_a_seed_in_the_config_starts_a_sequence_of_the_detectors_own():
    one, other = (aktis.Detector(cell(), {"/run/seed": 8}) for _ in range(2))
    seeds = [one.run().seed for _ in range(3)]
    assert seeds[0] == 8 and len(set(seeds)) == 3
    other.run(seed=5)
    with pytest.raises(aktis.InputError):
        other.run({"type": "pint"})
    assert [other.run(FLASH).seed for _ in range(3)] == seeds
    one.set("/materials/water/absorption_length", 100)
    assert one.run().seed not in seeds
    one.set("/run/seed", 8)
    assert one.run().seed == 8


def test_each_result_records_the_seed_that_repeats_it(tmp_path):
    detector = aktis.Detector(cell())
    detector.run()
    run = detector.run(output=tmp_path / "run.h5")
    assert detector.run(seed=run.seed).digest == run.digest
    with h5py.File(tmp_path / "run.h5") as file:
        assert file.attrs["seed"] == run.seed and str(run.seed) in file["config"].asstr()[()]

    first, second = detector.map(**GRID), detector.map(**GRID)
    assert first.summary["digest"] != second.summary["digest"]
    assert detector.map(**GRID, seed=second.seed).summary["digest"] == second.summary["digest"]


@needs("KOKKOS_KERNELS")
def test_predictions_are_sampled_afresh():
    detector = aktis.Detector(cell())
    light_map, flash = detector.map(**GRID), FLASH | {"position": [0, 0, 0], "photons": 10**6}
    first, second = (detector.predict(light_map, flash, sample=True) for _ in range(2))
    again = detector.predict(light_map, flash, sample=True, seed=second.seed)
    assert first.sampled.data.tolist() != second.sampled.data.tolist()
    assert again.sampled.data.tolist() == second.sampled.data.tolist()
