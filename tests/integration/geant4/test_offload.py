"""Holds the offload library and the particle gun to Geant4's own light.

Usage: test_offload.py APPLICATION EXAMPLE AKTIS [unittest arguments]
AKTIS_TEST_SCALE multiplies the numbers of events.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import h5py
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


class Light(Case):
    def test_water(self) -> None:
        commands = shoot("e-", "3 MeV", 60 * SCALE) * 2
        commands += shoot("mu-", "70 MeV", 40 * SCALE)  # it passes the threshold in the cell
        commands += ["/gps/time 2 s", *shoot("mu+", "5 GeV", 20 * SCALE)]
        runs = self.compare(cell(**WATER), commands)
        paths = {hit.path for hits in runs[0] for hit in hits}
        self.assertTrue(any(re.match(r"sensor9:9/column\w*:1/plane:0/cell:0/", p) for p in paths))

    def test_scintillator(self) -> None:
        commands = ["/process/optical/scintillation/setFiniteRiseTime true", "/medium/birks 0.13"]
        commands += shoot("e-", "1 MeV", 60 * SCALE) * 2 + shoot("alpha", "8 MeV", 40 * SCALE)
        commands += shoot("gamma", "0.5 MeV", 200 * SCALE)
        self.compare(cell(**SCINTILLATOR), commands)

    def test_yields_by_particle_without_rise_times(self) -> None:
        by_particle: dict[str, Property] = {
            "ELECTRONSCINTILLATIONYIELD": [(0, 0), (10, 4000)],
            "ELECTRONSCINTILLATIONYIELD1": 0.9,
            "ELECTRONSCINTILLATIONYIELD2": 0.1,
            "ALPHASCINTILLATIONYIELD": [(0, 0), (4, 100), (10, 500)],
            "ALPHASCINTILLATIONYIELD1": 0.4,
            "ALPHASCINTILLATIONYIELD2": 0.6,
            "ALPHASCINTILLATIONTIMECONSTANT2": 90,
            "SCINTILLATIONCOMPONENT3": [(2, 1), (2.1, 1)],
            "SCINTILLATIONTIMECONSTANT3": 200,
            "ELECTRONSCINTILLATIONYIELD3": 0.15,
        }
        commands = ["/process/optical/scintillation/setByParticleType true"]
        commands += shoot("e-", "0.5 MeV", 80 * SCALE) + shoot("alpha", "8 MeV", 60 * SCALE)
        self.compare(cell(**SCINTILLATOR, **by_particle), commands)


class Events(Case):
    def test_hits_do_not_depend_on_threads_or_batches(self) -> None:
        commands = shoot("gamma", "2 MeV", 60)
        (self.folder / "offload.json").write_text('{"run": {"batch": 50}}')
        gdml = cell(**WATER)
        (batched,) = self.simulate(gdml, "submit", commands, threads=2)
        (at_once,) = self.simulate(gdml, "hits config", commands, threads=3)
        self.assertEqual(batched, at_once)
        sizes = [len(hits) for hits in batched]
        self.assertEqual((len(sizes), min(sizes)), (60, 0))
        self.assertGreater(max(sizes), 50)

    def test_single_photons_and_optics_that_change_between_runs(self) -> None:
        commands = ["/gps/polarization 1 0 0", *shoot("opticalphoton", "3 eV", 3)]
        commands += ["/medium/absorption 0.001", "/run/beamOn 3"]
        gdml = cell(RINDEX=flat(1.5))
        clear, dark = self.simulate(gdml, "hits", commands)
        self.assertEqual(dark, [[]] * 3)
        for (hit,) in clear:
            self.assertAlmostEqual(hit.time, 70 * 1.5 / 299.792458, places=6)
            self.assertEqual(hit[1:5], (413.281, 50, 1, 0))
            self.assertRegex(hit.path, r"^walls:0/world\w*:0/$")
        self.assertEqual(self.simulate(gdml, "hits same", commands), [clear, clear])

    def test_takes_the_photons_of_processes_that_it_does_not_see(self) -> None:
        commands = shoot("e-", "2 MeV", 60)
        runs = [self.simulate(cell(**WATER), way, commands)[0] for way in ("hits early", "hits")]
        self.assert_alike(*runs)

    def test_says_when_light_goes_astray(self) -> None:
        commands = shoot("e-", "1 MeV", 4)
        self.simulate(cell(**WATER), "unflushed", commands)
        self.assertIn("The hits of 4 events were not received", self.log)
        self.simulate(cell(**WATER), "unclaimed", commands)
        self.assertIn("The light of 4 events was not followed", self.log)
        self.simulate(cell(**WATER), "twice", commands, ends_well=False)
        self.assertIn("once in an event", self.log)
        (self.folder / "offload.json").write_text('{"run": {"events": 5}}')
        self.simulate(cell(**WATER), "hits config", commands, ends_well=False)
        self.assertIn("offload.json: /run/events", self.log)

    def test_a_saved_run_gives_the_same_hits(self) -> None:
        commands = shoot("e-", "1 MeV", 9) + shoot("opticalphoton", "3 eV", 50)
        runs = self.simulate(cell(**SCINTILLATOR), "submit save", commands, threads=2)
        for number, run in enumerate(runs):
            summary = json.loads(self.call(self.aktis, "run", f"saved/run{number}.json", "--json"))
            times = [hit.time for hits in run for hit in hits]
            self.assertEqual(summary["fates"]["detected"], len(times))
            self.assertAlmostEqual(summary["detected_time"]["mean"], statistics.fmean(times), 4)

    def test_the_example(self) -> None:
        counts = []
        for mode in ("geant4", "aktis"):
            files = (EXAMPLE_FOLDER / "tank.gdml", EXAMPLE_FOLDER / "electrons.mac")
            printed = self.call(self.example, mode, *files, threads=2)
            counts.append([float(n) for n in re.findall(r"event \d+: (\d+) hits", printed)])
            self.assertEqual(len(counts[-1]), 30)
            self.assertGreater(min(counts[-1]), 0)
        self.assert_same_mean("in water", *(events[:20] for events in counts))
        self.assert_same_mean("in plastic", *(events[20:] for events in counts))


class Readout(Case):
    def configure(self, **more: Any) -> None:
        (self.folder / "delay.csv").write_text("0,0\n4,1\n9,0\n")
        walls = {"efficiency": 0.8, "transit_time": "delay.csv", "threshold": 1.5, "dark_rate": 2e7}
        sensors = {"walls": walls | {"charge": {"mean": 1, "stddev": 0.3}}}
        readout = {"dark_window": [0, 100], "sensors": sensors}
        (self.folder / "offload.json").write_text(json.dumps({"readout": readout} | more))

    def received(self) -> list[list[str]]:
        """By table and event, and within those in the application's order."""
        rows = [line.split() for line in (self.folder / "readout.txt").read_text().splitlines()]
        return sorted(rows, key=lambda row: (row[0], int(row[1])))

    def columns(self, name: str) -> dict[str, list[Any]]:
        with h5py.File(self.folder / name) as file:
            groups = "hits", "photoelectrons", "signals"
            return {f"{g}/{key}": file[g][key][:].tolist() for g in groups for key in file[g]}

    def test_the_application_its_file_and_a_saved_run_agree(self) -> None:
        commands = ["/run/eventModulo 3", *shoot("gamma", "2 MeV", 40)]
        self.configure(output={"file": "events.h5"}, run={"batch": 60})
        (run,) = self.simulate(cell(**WATER), "submit readout config save", commands, threads=3)
        received, ours = self.received(), self.columns("events_run0.h5")
        self.assertEqual(len(ours["hits/time"]), sum(map(len, run)))
        for table in ("photoelectrons", "signals"):
            keys = "event", "channel", "time", "charge"
            stored = zip(*(ours[f"{table}/{key}"] for key in keys), strict=True)
            given = [tuple(map(float, row[1:5])) for row in received if row[0] == table]
            self.assertEqual(given, list(stored))
            self.assertGreater(len(given), 20)
        dark = [row for row in received if row[0] == "photoelectrons" and row[5] == "1"]
        self.assertAlmostEqual(len(dark), 2 * 40, delta=4.5 * math.sqrt(2 * 40))
        self.assertEqual({row[6] for row in dark}, {"walls"})
        self.assertTrue(any(not run[int(row[1])] for row in dark), "in an event without hits")

        (self.folder / "delay.csv").unlink()
        self.call(self.aktis, "run", "saved/run0.json", "-o", "again.h5")
        self.assertEqual(self.columns("again.h5"), ours)

        # Each batch now holds at most one event of each thread, with gaps between them.
        self.configure()
        self.simulate(cell(**WATER), "hits readout config", commands, threads=2)
        self.assertEqual(self.received(), received)

    def test_each_run_has_a_file_and_tracks_are_refused(self) -> None:
        config = self.folder / "offload.json"
        config.write_text('{"output": {"file": "hits.h5"}}')
        commands = shoot("e-", "1 MeV", 3) + shoot("gamma", "1 keV", 2)
        runs = self.simulate(cell(**WATER), "hits config same", commands)
        for number, run in enumerate(runs):
            with h5py.File(self.folder / f"hits_run{number}.h5") as file:
                self.assertEqual(len(file["hits/time"]), sum(map(len, run)))
                self.assertEqual(json.loads(file["summary"][()])["events"], len(run))
        # The file is whole even if the application never asks for the hits that it has submitted.
        self.simulate(cell(**WATER), "unflushed config same", commands)
        with h5py.File(self.folder / "hits_run0.h5") as file:
            self.assertEqual(len(file["hits/time"]), sum(map(len, runs[0])))
        config.write_text('{"output": {"file": "hits.h5", "save": ["tracks"]}}')
        self.simulate(cell(**WATER), "hits config", commands, ends_well=False)
        self.assertIn("offload.json: /output/save", self.log)

    def test_a_file_lacks_no_event_unless_the_application_says_so(self) -> None:
        bright, dark = shoot("e-", "1 MeV", 1), shoot("geantino", "1 keV", 2)
        file = self.folder / "hits_run0.h5"
        self.configure(output={"file": "hits.h5"})
        self.simulate(cell(**WATER), "unclaimed config", dark, ends_well=False)
        self.assertIn("set Options::skip_events", self.log)
        (self.folder / "offload.json").write_text('{"output": {"file": "hits.h5"}}')
        self.simulate(cell(**WATER), "unclaimed config", bright, ends_well=False)
        self.assertIn("set Options::skip_events", self.log)
        self.assertFalse(file.exists())
        self.simulate(cell(**WATER), "unclaimed config skip", shoot("e-", "1 MeV", 3))
        self.assertNotIn("Aktis00", self.log)
        self.assertTrue(file.exists())

    def test_a_large_bvh_is_built_on_the_device(self) -> None:
        """The device's BVH has another size than the host's, which `aktis info` builds."""
        gdml = scenes.start()
        gdml.material("medium", RINDEX=flat(1.5))
        gdml.volume("block", "stone", 'twistedbox PhiTwist="80" x="80" y="60" z="60"')
        gdml.skin("block", "counter")
        gdml.box("world", "medium", (1000, 1000, 1000), place("block", (0, 0, 100)))
        config = {"geometry": {"segments": 280}, "output": {"file": "hits.h5"}}
        (self.folder / "offload.json").write_text(json.dumps(config))
        commands = ["/gps/polarization 1 0 0", *shoot("opticalphoton", "3 eV", 2)]
        (run,) = self.simulate(gdml, "hits config save", commands)
        self.assertEqual([len(hits) for hits in run], [1, 1])
        with h5py.File(self.folder / "hits_run0.h5") as file:
            size = json.loads(file["summary"][()])["geometry"]["bytes"]
        on_device, on_host = (
            json.loads(self.call(self.aktis, command, "saved/run0.json", "--json"))["geometry"][
                "bytes"
            ]
            for command in ("run", "info")
        )
        self.assertEqual(size, on_device)
        self.assertNotEqual(size, on_host)


class Gun(Case):
    def fire(self, config: dict[str, Any], *words: str, ends_well: bool = True) -> Any:
        (self.folder / "gun.json").write_text(json.dumps(config))
        command = words or ("run",)
        text = self.call(self.aktis, *command, "gun.json", "--json", ends_well=ends_well)
        return json.loads(text) if ends_well else self.log

    def test_gives_the_light_of_geant4(self) -> None:
        events = 120 * SCALE
        # With two components, Geant4 would round the first one's share down in each step.
        plain = {key: value for key, value in SCINTILLATOR.items() if not key.endswith("2")}
        for medium, energy in ((WATER, 3), (plain | {"SCINTILLATIONYIELD": 200}, 1)):
            rise = "/process/optical/scintillation/setFiniteRiseTime true"
            steps = "/process/eLoss/StepFunction 0.1 0.1 mm"  # the gun's own
            commands = [rise, steps, *shoot("e-", f"{energy} MeV", events)]
            (run,) = self.simulate(cell(**medium), "geant4", commands)
            gun = GUN | {"energy": energy, "direction": [0, 0, 1]}
            config = {"geometry": {"gdml": "scene.gdml"}, "sources": [gun]}
            summary = self.fire(config | {"run": {"events": events}})
            on_sensors = sum(n for name, n in summary["detected_by_solid"].items() if "sen" in name)
            total = summary["fates"]["detected"]
            for ours, figure in (
                (total, len),
                (on_sensors, lambda hits: sum("sensor" in hit.path for hit in hits)),
                (total * summary["detected_time"]["mean"], lambda hits: sum(h.time for h in hits)),
            ):
                theirs = [figure(hits) for hits in run]
                error = statistics.stdev(theirs) * math.sqrt(2 / events)
                self.assertAlmostEqual(ours / events, statistics.fmean(theirs), delta=4.5 * error)

    def test_quenches_as_geant4_does_by_itself(self) -> None:
        """Geant4 knows polystyrene's constant by name. A soft gamma leaves much of its energy as a
        deposit of its own."""
        events = 60 * SCALE
        for particle, energy, light in (("alpha", 5, 500), ("gamma", 0.001, 4e5)):
            plain = {key: value for key, value in SCINTILLATOR.items() if not key.endswith("2")}
            gdml = cell(**plain | {"SCINTILLATIONYIELD": light})
            for texts in (gdml.materials, gdml.volumes):
                texts[:] = [text.replace('"medium"', '"G4_POLYSTYRENE"') for text in texts]
            (run,) = self.simulate(gdml, "geant4", shoot(particle, f"{energy} MeV", events))
            gun = GUN | {"particle": particle, "energy": energy}
            config = {"geometry": {"gdml": "scene.gdml"}, "sources": [gun]}
            ours = self.fire(config | {"run": {"events": events}})["fates"]["detected"] / events
            theirs = [len(hits) for hits in run]
            self.assertLess(ours, 0.6 * light * energy)
            error = statistics.stdev(theirs) * math.sqrt(2 / events)
            self.assertAlmostEqual(ours, statistics.fmean(theirs), delta=4.5 * error)

    def in_bulk(self, **gun: Any) -> dict[str, Any]:
        index = {"wavelength": [300, 600], "value": [1.33, 1.33]}
        return {
            "materials": {"water": {"refractive_index": index}},
            "geometry": {"world": "water", "items": []},
            "sources": [GUN | {"material": "G4_WATER"} | gun],
            "run": {"events": 20},
        }

    def test_a_muon_in_a_bulk_material_radiates_over_its_range(self) -> None:
        # A 100 MeV muon goes 31 cm in water, and falls below the threshold, 55 MeV, after 19 cm.
        # Frank and Tamm give it 17 photons a millimetre at the start, and none at the end.
        config = self.in_bulk(particle="mu-", energy=100, drop_neutrons=True)
        photons = self.fire(config)["photons"] / 20
        self.assertGreater(photons, 190 * 17 / 2)
        self.assertLess(photons, 190 * 17 + 105 / 2 * 10 * 33)  # with the hardest decay

    def test_saved_steps_give_the_same_run(self) -> None:
        config = self.in_bulk(time=7, count=2)
        digest = self.fire(config)["digest"]
        self.fire(config, "steps", "-o", "steps.h5")
        config["sources"] = [{"type": "steps", "file": "steps.h5"}]
        self.assertEqual(self.fire(config)["digest"], digest)

    def test_names_its_faults(self) -> None:
        for gun, words in (
            ({"particle": "electron"}, "/sources/0/particle"),
            ({"particle": "neutron"}, "nuclear interactions"),
            ({"material": "water"}, "/sources/0/material"),
            ({"position": [0, 0, 2e6]}, "/sources/0/position"),
        ):
            self.assertIn(words, self.fire(self.in_bulk(**gun), ends_well=False))
        changed = ("run", "--set", '/sources/0/particle="electron"')
        log = self.fire(self.in_bulk(), *changed, ends_well=False)
        self.assertIn("/sources/0/particle (with --set /sources/0/particle)", log)


if __name__ == "__main__":
    Case.application, Case.example, Case.aktis = (
        str(Path(sys.argv.pop(1)).resolve()) for _ in range(3)
    )
    unittest.main()
