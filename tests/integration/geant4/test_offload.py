"""Holds the offload library to Geant4's own light.

Usage: test_offload.py APPLICATION EXAMPLE AKTIS [unittest arguments]
AKTIS_TEST_SCALE multiplies the numbers of events.
"""

import json
import math
import re
import statistics
from typing import Any

import h5py
import scenes
from application import (
    EXAMPLE_FOLDER,
    SCALE,
    SCINTILLATOR,
    WATER,
    Case,
    cell,
    main,
    shoot,
)
from gdml import Property, flat, place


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


if __name__ == "__main__":
    main()
