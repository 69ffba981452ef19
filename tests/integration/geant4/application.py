"""Runs the Geant4 application of application.cpp on a test cell, and compares its hits."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import scenes
from gdml import Gdml, Property, flat, place, slope

SCALE = int(os.environ.get("AKTIS_TEST_SCALE", "1"))
EXAMPLE_FOLDER = Path(__file__).resolve().parents[3] / "examples" / "geant4_offload"
GUN = {"type": "particle", "particle": "e-", "energy": 3, "position": [1, 2, -20]}
SHORT_STEPS = "/process/optical/cerenkov/setMaxBetaChange 1"
WATER = {"RINDEX": [(2, 1.33), (3, 1.345), (4, 1.37)], "ABSLENGTH": slope(300, 3000)}
SCINTILLATOR = {
    "RINDEX": [(2.5, 1.5), (3.2, 1.53)],
    "ABSLENGTH": flat(900),
    "SCINTILLATIONCOMPONENT1": [(2.6, 0), (2.8, 1), (2.9, 0.6), (3.1, 0)],
    "SCINTILLATIONCOMPONENT2": [(2.2, 0.2), (2.4, 1), (2.7, 0.1)],
    "SCINTILLATIONYIELD": 400,
    "RESOLUTIONSCALE": 2,
    "SCINTILLATIONYIELD1": 0.7,
    "SCINTILLATIONYIELD2": 0.3,
    "SCINTILLATIONTIMECONSTANT1": 3,
    "SCINTILLATIONTIMECONSTANT2": 25,
    "SCINTILLATIONRISETIME1": 1.5,
    "SCINTILLATIONRISETIME2": 4,
}


class Hit(NamedTuple):
    time: float
    wavelength: float
    z: float
    cosine: float  # of its direction with z
    parent: int
    path: str


Run = list[list[Hit]]


def cell(**medium: Property) -> Gdml:
    """Walls that detect all light as it was made, but for two replicas of two sensors in its way."""
    gdml = scenes.start()
    gdml.material("medium", **medium)
    gdml.box("sensor", "stone", (30, 30, 4))
    gdml.skin("sensor", "counter")
    sensors = [
        place("sensor", (0, y, 0), name=f"sensor{n}").replace(">", f' copynumber="{n}">', 1)
        for n, y in ((7, -20), (9, 20))
    ]
    gdml.box("column", "medium", (40, 80, 6), *sensors)
    columns = (
        '<replicavol number="2"><volumeref ref="column"/><replicate_along_axis>'
        '<direction x="1"/><width value="40" unit="mm"/><offset value="0" unit="mm"/>'
        "</replicate_along_axis></replicavol>"
    )
    gdml.box("plane", "medium", (80, 80, 6), columns)
    gdml.box("cell", "medium", (100, 100, 100), place("plane", (0, 0, 40)))
    gdml.box("walls", "stone", (110, 110, 110), place("cell"))
    gdml.box("world", "stone", (120, 120, 120), place("walls"))
    gdml.border("cell", "walls", "counter")
    return gdml


def shoot(particle: str, energy: str, events: int) -> list[str]:
    return [f"/gps/particle {particle}", f"/gps/energy {energy}", f"/run/beamOn {events}"]


def read_runs(file: Path) -> list[Run]:
    runs: dict[int, dict[int, list[Hit]]] = {}
    for line in file.read_text().splitlines():
        words = line.split()
        if words[0] == "event":
            hits = runs.setdefault(int(words[1]), {}).setdefault(int(words[2]), [])
        else:
            hits.append(Hit(*map(float, words[:4]), int(words[4]), words[5]))
    return [[events[i] for i in range(len(events))] for _, events in sorted(runs.items())]


class Case(unittest.TestCase):
    application = example = aktis = ""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.log = ""

    def call(self, *command: str | Path, threads: int = 1, ends_well: bool = True) -> str:
        manager = {"G4RUN_MANAGER_TYPE": "Tasking" if threads > 1 else "Serial"}
        variables = os.environ | manager | {"G4FORCENUMOFTHREADS": str(threads)}
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True, check=False
        )
        self.log = done.stdout + done.stderr
        self.assertEqual(done.returncode == 0, ends_well, self.log[-2000:])
        return done.stdout

    def simulate(self, gdml: Gdml, words: str, commands: list[str], **options: Any) -> list[Run]:
        """Commands ahead of the first for the source come before the run manager starts."""
        first = next(i for i, line in enumerate(commands) if line.startswith("/gps/"))
        early, late = commands[:first], commands[first:]
        aim = ["/gps/position 1 2 -20 mm", "/gps/direction 0 0 1"]
        aim += ["/process/inactivate Scintillation opticalphoton"]  # or absorbed light scintillates
        (self.folder / "scene.gdml").write_text(gdml.text())
        (self.folder / "run.mac").write_text(
            "\n".join([*early, "/run/initialize", *aim, *late, ""])
        )
        self.call(self.application, *words.split(), **options)
        return read_runs(self.folder / "hits.txt")

    def assert_same_mean(self, name: str, first: list[float], second: list[float]) -> None:
        error = math.sqrt(sum(statistics.variance(v) / len(v) for v in (first, second)))
        means = statistics.fmean(first), statistics.fmean(second)
        self.assertAlmostEqual(*means, delta=4.5 * error, msg=name)

    def assert_alike(self, first: Run, second: Run, angles: bool = True) -> None:
        """Hits of one event depend on each other, so each figure is a mean over events."""

        def each(name: str, figure: Callable[[list[Hit]], float]) -> None:
            figures = [[figure(hits) for hits in run if hits] for run in (first, second)]
            self.assert_same_mean(name, *figures)

        def share(name: str, test: Callable[[Hit], bool]) -> None:
            each(name, lambda hits: sum(map(test, hits)) / len(hits))

        self.assertEqual(len(first), len(second))
        all_hits = [hit for hits in first for hit in hits]
        self.assertGreater(len(all_hits), 2000)
        self.assert_same_mean("hits", *([len(hits) for hits in run] for run in (first, second)))
        mean = len(all_hits) / len(first)
        spreads = ([abs(len(hits) - mean) for hits in run] for run in (first, second))
        self.assert_same_mean("spread of hits", *spreads)
        for column, name in enumerate(Hit._fields[: 4 if angles else 2]):
            values = sorted(hit[column] for hit in all_hits)
            edges = [values[int(q * len(values))] for q in (0.03, 0.2, 0.5, 0.8, 0.97)]
            for edge in edges:
                limit = edge + 1e-3  # clear of a value that many hits share
                share(f"{name} < {limit}", lambda hit, c=column, x=limit: hit[c] < x)
        share("from the primary", lambda hit: hit.parent == 1)
        paths = [Counter(hit.path for hits in run for hit in hits) for run in (first, second)]
        for path, count in (paths[0] + paths[1]).items():
            if angles and count > 100:
                share(path, lambda hit, wanted=path: hit.path == wanted)

    def compare(self, gdml: Gdml, commands: list[str]) -> list[Run]:
        """Electrons in the first run take Geant4's default steps, and all later particles short
        ones. Only these give the same angles: Geant4 has one cone for a whole step."""
        commands.insert(1 + ["/run/beamOn" in line for line in commands].index(True), SHORT_STEPS)
        theirs = self.simulate(gdml, "geant4", commands)
        ours = self.simulate(gdml, "submit", commands, threads=2)
        self.assertNotIn("Aktis00", self.log)
        self.assertEqual(len(ours), sum(line.startswith("/run/beamOn") for line in commands))
        for number, runs in enumerate(zip(theirs, ours, strict=True)):
            with self.subTest(run=number):
                self.assert_alike(*runs, angles=number > 0)
        return ours


def main() -> None:
    Case.application, Case.example, Case.aktis = (
        str(Path(sys.argv.pop(1)).resolve()) for _ in range(3)
    )
    unittest.main()
