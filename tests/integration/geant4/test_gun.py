"""Holds the particle gun to Geant4's own light.

Usage: test_gun.py APPLICATION EXAMPLE AKTIS [unittest arguments]
AKTIS_TEST_SCALE multiplies the numbers of events.
"""

import json
import math
import statistics
from typing import Any

from application import (
    GUN,
    SCALE,
    SCINTILLATOR,
    WATER,
    Case,
    cell,
    main,
    shoot,
)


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
    main()
