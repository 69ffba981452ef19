"""Photons are read in place, and give what a file of the same columns gives."""

import signal
import weakref

import aktis
import h5py
import numpy as np
import pytest
from support import cell

UP = [0, 0, 1]


def columns_of(count, dtype=float):
    rng = np.random.default_rng(1)
    direction = rng.normal(size=(count, 3))
    polarization = np.cross(direction, rng.normal(size=(count, 3)))
    polarization[::7], polarization[::11] = 0, np.nan
    columns = {
        "position": 30 * rng.normal(size=(count, 3)),
        "direction": direction,
        "polarization": polarization,
        "wavelength": rng.uniform(350, 500, count),
        "time": rng.normal(size=count),
        "track": rng.integers(-5, 1000, count),
    }
    return {name: column.astype(dtype) for name, column in columns.items()}


def outcome(detector, source, **options):
    """What a run gives, or else the cause of its refusal."""
    try:
        run = detector.run(source, seed=1, **options)
    except aktis.InputError as error:
        return str(error).replace("photons.h5", ">").rpartition(">")[2]
    return run.digest, run.summary["events"], run.hits.event.tolist(), run.hits.track.tolist()


@pytest.fixture
def compare(tmp_path):
    """Gives the outcome of columns as Photons, which must be that of their file."""
    detector = aktis.Detector(cell(), {"/run/batch": 20_000}, folder=tmp_path)

    def both(columns, **options):
        photons = aktis.Photons(**columns)
        with h5py.File(tmp_path / "photons.h5", "w") as file:
            for name, column in columns.items():
                row = (3,) if name in ("position", "direction", "polarization") else ()
                file[name] = np.broadcast_to(column, (len(photons), *row))
        found = outcome(detector, photons, **options)
        assert found == outcome(detector, {"type": "photons", "file": "photons.h5"}, **options)
        return found

    return both


def test_long_lists_equal_their_files(compare):
    rows = np.arange(70_001)
    single, double = columns_of(len(rows), np.float32), columns_of(len(rows))
    assert compare(single | {"event": 3 + 2 * (rows // 999)})[1] == 144
    assert compare(double | {"event": (rows + 2**15) // 2**15 % 3})[1] == 3
    assert compare(double | {"position": [1, 2, 3], "time": 7}, events=2)[1] == 2
    assert compare({"position": UP, "direction": UP, "wavelength": 400, "event": rows // 9})[2]


def test_a_list_that_batches_split_is_whole_in_each_event():
    columns = columns_of(1000)
    detector = aktis.Detector(cell(), {"/run/batch": 300})
    initial = detector.run(aktis.Photons(**columns), events=3, save="photons").initial
    np.testing.assert_array_equal(initial.time, np.tile(columns["time"], 3))


@pytest.mark.parametrize(
    ("name", "accepted", "refused"),
    [
        ("position", [[0, 1e9, 0]], [[0, 0, -1.0000001e9], [np.nan, 0, 0]]),
        ("direction", [[0, 0, 1e30], [0, 0, 2e-30]], [[0, 0, 1.00000001e30], [0, 0, 9e-31]]),
        (
            "polarization",
            [[1, 0, 0.002], [1e-60, 0, 0], [-0.0, 0, 0]],
            [[1, 0, 0.00200001], [0, 0, 1e-60], [np.nan, 0, 0], [np.inf, 0, 0]],
        ),
        ("wavelength", [1e-3, 1e7], [1e-3 - 1e-14, 1e7 + 0.01, np.nan]),
        ("time", [-1e12], [1e12 + 1, np.nan]),
        ("track", [2**31 - 1, -(2**31)], [2**31, 0.5]),
        ("event", [5, 0], [-1, 2**32 - 1, 2**28 + 1, 1.5]),
    ],
)
def test_limits_are_those_of_files(compare, name, accepted, refused):
    for value in accepted + refused:
        columns = columns_of(600) | {"event": np.ones(600)}
        columns["direction"][-1], columns["polarization"][-1] = UP, 0
        columns[name][-1] = value
        assert isinstance(compare(columns), str) == any(value is wrong for wrong in refused)


def test_a_large_array_of_another_type_is_converted():
    numbers = np.arange(2**21 + 5, dtype=np.int32)[::-1]
    photons = aktis.Photons(UP, UP, 400, track=numbers)
    np.testing.assert_array_equal(photons._columns["track"], numbers)


def test_a_run_reads_the_arrays_anew_but_a_config_keeps_a_copy():
    times = np.zeros(5)
    photons = aktis.Photons(UP, UP, 400, time=times)
    detector = aktis.Detector(cell() | {"sources": [photons]})
    times += 3
    detector.set("/materials/water/absorption_length", 1000)
    assert detector.run(save="photons").initial.time.tolist() == [0] * 5
    assert detector.run(photons, save="photons").initial.time.tolist() == [3] * 5
    held = weakref.ref(times)
    del times, photons
    assert held() is None


def test_arrays_that_become_invalid_during_a_run_end_it():
    wavelengths = np.full(10**7, 400, np.float32)
    detector = aktis.Detector(cell(), {"/run/batch": 10})
    before = signal.signal(signal.SIGVTALRM, lambda *_: wavelengths.fill(np.nan))
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(aktis.InputError, match="its arrays were changed during the run"):
            detector.run(aktis.Photons(UP, UP, wavelengths))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert detector.run().summary["photons"] == 3000
