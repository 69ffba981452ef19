"""Threads, Ctrl-C and the interpreter's exit. The endless calls would take years."""

import pytest
from support import needs, python

PRELUDE = """
import os, signal, threading, time
from support import FLASH, TANK

detector = aktis.Detector(TANK, {"/sources": [FLASH], "/map/voxels": [2, 2, 2]})
before = detector.run()

def endless_run(**arguments):
    detector.run(FLASH | {"photons": 1e14}, events=1000, save=[], **arguments)

def wait_for_call():
    while aktis._calls._gate.holder is None:
        time.sleep(0.01)
    time.sleep(0.2)

def soon(work):
    # The other thread makes progress only if the call releases the GIL.
    threading.Thread(target=lambda: (wait_for_call(), work()), daemon=True).start()

def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def passes(code, cwd=None):
    done = python(PRELUDE + code, cwd)
    assert (done.returncode, done.stdout, done.stderr) == (0, "passed\n", "")


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "endless_run()"),
        ("", "endless_run(output='run.h5')"),
        ("", "detector.map(photons=1e10, voxels=[100, 100, 100])"),
        ("", "detector.render(size=(4000, 4000), samples=4096, lit=True, photons=1000)"),
        pytest.param(
            "detector.set({'/map/photons': 1e10, '/map/voxels': [1000, 1000, 1000]})",
            "detector.fit(before.signals)",
            marks=needs("NLOPT"),
        ),
        pytest.param(
            "import numpy as np; light_map = detector.map(photons=3000)\n"
            "many = {name: np.tile(before.signals[name], 20000) for name in before.signals.keys()}\n"
            "many['event'] = np.repeat(np.arange(20000), len(before.signals))",
            "detector.fit(many, light_map)",
            marks=needs("NLOPT"),
        ),
        pytest.param(
            "light_map = detector.map(photons=100)",
            "detector.predict(light_map, events=4e9)",
            marks=needs("KOKKOS_KERNELS"),
        ),
    ],
)
def test_ctrl_c_ends_a_call_and_leaves_the_detector_usable(tmp_path, setup, call):
    code = f"""
{setup}
soon(ctrl_c)
try:
    {call}
except KeyboardInterrupt:
    after = detector.run(seed=before.seed)
    assert (after.digest, after.summary["readout"]) == (before.digest, before.summary["readout"])
    print("passed")
"""
    passes(code, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_ends_a_wait_and_a_daemon_ends_with_the_interpreter():
    passes("""
other = aktis.Detector(TANK)
threading.Thread(target=endless_run, daemon=True).start()
wait_for_call()
del other  # it must not wait for the run
try:
    soon(ctrl_c)
    detector.run()
except KeyboardInterrupt:
    print("passed")
""")


def test_a_signal_handler_cannot_call_in():
    passes("""
signal.signal(signal.SIGINT, lambda *_: detector.set("/run/seed", 2))
soon(ctrl_c)
try:
    endless_run()
except RuntimeError as error:
    assert "signal handler" in str(error) and detector.run(seed=before.seed).digest == before.digest
    print("passed")
""")


def test_threads_share_detectors():
    passes("""
from concurrent.futures import ThreadPoolExecutor

def digest(seed):
    return (detector if seed % 2 else aktis.Detector(TANK)).run(FLASH, seed=seed).digest

with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(digest, range(8))) == [digest(seed) for seed in range(8)]
print("passed")
""")


def test_exit_with_everything_alive():
    passes("""
import atexit, ctypes
cycle = [detector, before, before.hits.time, detector.map(photons=10)]
cycle.append(cycle)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(aktis.Detector(TANK)))
atexit.register(lambda: detector.run(seed=before.seed).digest == before.digest and print("passed"))
""")


def test_kokkos_may_start_in_a_thread_that_ends():
    done = python("""
import threading
from support import cell
held = []
thread = threading.Thread(target=lambda: held.append(aktis.Detector(cell())))
thread.start()
thread.join()
print(held[0].run().summary["photons"])
sys.exit(3)
""")
    assert (done.returncode, done.stdout, done.stderr) == (3, "3000\n", "")
