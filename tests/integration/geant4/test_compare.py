"""Compares Aktis with Geant4 on each optical model through `aktis compare`, and tests that command.

Usage: test_compare.py AKTIS [unittest arguments]
AKTIS_TEST_PHOTONS sets the photons that Geant4 follows in each scene; Aktis follows twice as many.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import scenes
from gdml import flat
from scenes import Scene

PHOTONS = int(float(os.environ.get("AKTIS_TEST_PHOTONS", "1e4")))
SECTIONS = ("fates", "detected_by_solid", "hits", "distributions")


def differences(result: dict[str, Any]) -> dict[str, Any]:
    return {
        f"{section}/{name}": figure
        for section in SECTIONS
        for name, figure in result[section].items()
        if figure["significant"]
    }


class Case(unittest.TestCase):
    program = ""

    def call(self, scene: Scene, *options: str) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            config = scene.write(Path(folder), 2 * PHOTONS)
            command = [self.program, "compare", config, "--backend", "serial"]
            command += ["--geant4-photons", str(PHOTONS), *options]
            return subprocess.run(command, capture_output=True, text=True, check=False)

    def agreed(self, scene: Scene, *options: str) -> dict[str, Any]:
        done = self.call(scene, "--json", *options)
        self.assertTrue(done.stdout, done.stderr)
        result: dict[str, Any] = json.loads(done.stdout)
        if differences(result) and "differs from 11.4" in "".join(result["warnings"]):
            self.skipTest("this Geant4 has other physics than 11.4, as the command says")
        self.assertEqual(differences(result), {})
        self.assertEqual(done.returncode, 0)
        self.assertTrue(result["agree"])
        self.assertEqual(result["geant4"]["photons"], PHOTONS)
        for program in ("geant4", "aktis"):
            fates = {name: figure[program] for name, figure in result["fates"].items()}
            secondaries = fates.pop("secondaries", 0)
            self.assertAlmostEqual(sum(fates.values()), 1 + secondaries)
        return result

    def refused(self, scene: Scene, *words: str) -> None:
        done = self.call(scene)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)


class Models(Case):
    """The loop below adds a test for each scene of scenes.py."""


def model_test(scene: Scene) -> Any:
    def test(self: Models) -> None:
        result = self.agreed(scene)
        self.assertEqual(len(result["distributions"]), 8)
        self.assertEqual(result["fates"]["lost"]["aktis"], 0)

    return test


for scene_name, each in scenes.scenes().items():
    setattr(Models, f"test_{scene_name}", model_test(each))


def changed(geometry: dict[str, Any] | None = None, **more: Any) -> Scene:
    scene = scenes.covered("unified polished dielectric_metal", REFLECTIVITY=flat(0.5))
    scene.geometry, scene.more = geometry or {}, more
    return scene


class Overrides(Case):
    """Each override changes the result so much that agreement shows it reached both programs."""

    def test_material(self) -> None:
        glass = {
            "refractive_index": {"wavelength": [300, 450, 700], "value": [1.9, 1.7, 1.65]},
            "absorption_length": {"wavelength": [300, 700], "value": [30, 300]},
            "rayleigh_length": 70,
        }
        scene = scenes.filled()
        scene.more = {"materials": {"glass": glass}}
        self.assertGreater(self.agreed(scene)["fates"]["bulk_absorbed"]["geant4"], 0.25)

    def test_an_index_with_a_row_twice(self) -> None:
        result = self.agreed(scenes.filled(RINDEX=[(1.5, 1.4), (3, 1.5), (3, 1.5), (4.5, 1.7)]))
        self.assertIn("has an energy twice", "".join(result["warnings"]))

    def test_default_surface(self) -> None:
        cover = {"detect": 0.1, "absorb": 0.1, "diffuse": 0.5, "specular": 0.3}
        result = self.agreed(changed(surfaces={"cover": cover}))
        self.assertGreater(result["detected_by_solid"]["block"]["geant4"], 0.01)

    def test_skins_borders_and_sensors(self) -> None:
        scene = scenes.neighbours("a", "b>d")
        scene.geometry = {
            "skins": [{"volume": "b", "surface": "white"}],
            "borders": [{"from": "room", "to": "a", "surface": "grey"}],
            "sensors": [{"volume": "c", "efficiency": 0.6}],
        }
        grey = {"detect": 0.5, "specular": 0.5}
        scene.more = {"surfaces": {"white": {"diffuse": 0.8, "detect": 0.2}, "grey": grey}}
        hits = self.agreed(scene)["detected_by_solid"]
        for volume in "abc":
            self.assertGreater(hits[volume]["geant4"], 0.002)

    def test_what_geant4_lacks_is_refused_by_name(self) -> None:
        self.refused(changed(surfaces={"cover": {"detect": 0.1}}), "/surfaces/cover", "less than 1")
        self.refused(changed(run={"velocity": "phase"}), "/run/velocity")
        spectrum = {"wavelength": [400, 500], "value": [1, 1]}
        shifter = {"absorption_length": 9, "probability": 0.5, "spectrum": spectrum}
        glass = {"refractive_index": 1.5, "reemission": [shifter]}
        self.refused(changed(materials={"glass": glass}), "/materials/glass", "probability")


class Command(Case):
    def test_finds_a_coarse_mesh(self) -> None:
        gdml = scenes.start(**scenes.GLASS)
        gdml.volume("prism", "glass", 'twistedbox PhiTwist="80" x="80" y="60" z="60"')
        scene = scenes.finish(gdml, scenes.place("prism"))
        scene.sources = [{"type": "beam", "position": [-150, 13, 11], "direction": [1, 0, 0]}]
        scene.geometry = {"segments": 8}
        done = self.call(scene)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stdout, r"\n  direction_x .* differs\n")
        self.assertRegex(done.stdout, r"\d figures differ by more than 4\.\d sigmas")

    def test_counts_escapes_and_the_step_limit(self) -> None:
        gdml = scenes.start(RINDEX=flat(1.8))
        gdml.box("cube", "glass", (90, 90, 80))
        gdml.box("world", "air", (300, 300, 300), scenes.place("cube"))
        outside = {"type": "point", "position": [0, 0, 149]}
        result = self.agreed(Scene(gdml, [scenes.INSIDE[0], outside]), "--set", "/run/max_steps=20")
        self.assertGreater(result["fates"]["step_limit"]["geant4"], 0.2)
        self.assertGreater(result["fates"]["escaped"]["geant4"], 0.5)
        self.assertIn("are not compared", result["warnings"][-1])

    def test_warns_of_a_replica(self) -> None:
        gdml = scenes.start(**scenes.GLASS)
        gdml.box("slice", "glass", (25, 60, 40))
        slices = (
            '<replicavol number="4"><volumeref ref="slice"/><replicate_along_axis>'
            '<direction x="1"/><width value="25" unit="mm"/><offset value="0" unit="mm"/>'
            "</replicate_along_axis></replicavol>"
        )
        gdml.box("block", "glass", (100, 60, 40), slices)
        done = self.call(scenes.finish(gdml, scenes.place("block")))
        self.assertEqual(done.stderr.count("is a replica"), 1, done.stderr)

    def test_needs_gdml(self) -> None:
        geometry = {"world": "air", "items": []}
        scene = changed(materials={"air": {"refractive_index": 1}})
        scene.more["geometry"] = geometry
        self.refused(scene, "/geometry", '"gdml"')


if __name__ == "__main__":
    Case.program = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
