"""Small detectors that between them use each of Geant4's optical models.

As a program, it writes each to a folder: scenes.py FOLDER
"""

import itertools
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdml import Gdml, Property, flat, place, slope

GLASS = {"RINDEX": [(1.5, 1.48), (2.5, 1.5), (3.2, 1.53), (4.5, 1.6)], "ABSLENGTH": slope(400, 150)}
INSIDE = [
    {"type": "point", "position": [-11, 4, 3]},
    {"type": "beam", "position": [-20, 0, 0], "direction": [3, 0, 4], "polarization": [-4, 5, 3]},
]
OUTSIDE = [
    {"type": "beam", "position": [-70, 1, 50], "direction": [4, 0, -3], "polarization": [3, 4, 4]},
    {"type": "point", "position": [10, -45, 12]},
]
MODELS = ("unified", "glisur")
FINISHES = [a + b for a in ("polished", "ground") for b in ("", "frontpainted", "backpainted")]
TYPES = ("dielectric_dielectric", "dielectric_metal")
SHARES = {"REFLECTIVITY": slope(0.9, 0.75), "EFFICIENCY": slope(0.2, 0.7), "RINDEX": flat(1.15)}
LOBES = {
    "SPECULARLOBECONSTANT": slope(0.5, 0.3),
    "SPECULARSPIKECONSTANT": flat(0.2),
    "BACKSCATTERCONSTANT": slope(0.1, 0.2),
}
METAL = {"REALRINDEX": slope(1.6, 0.4), "IMAGINARYRINDEX": slope(3, 1.2), "EFFICIENCY": flat(0.5)}
SHIFTER = {
    "WLSABSLENGTH": [(1.5, 5000), (2.6, 500), (2.9, 20), (4.5, 10)],
    "WLSCOMPONENT": [(2.0, 0), (2.3, 1), (2.5, 0.7), (3.0, 0.1)],
    "WLSTIMECONSTANT": 2.5,
}
SECOND_SHIFTER = {
    "WLSABSLENGTH2": [(1.5, 9000), (2.1, 900), (2.4, 60), (4.5, 80)],
    "WLSCOMPONENT2": [(1.7, 0.3), (1.9, 1), (2.2, 0)],
    "WLSTIMECONSTANT2": 7,
}


@dataclass
class Scene:
    gdml: Gdml
    sources: list[dict[str, Any]] = field(default_factory=lambda: INSIDE + OUTSIDE)
    geometry: dict[str, Any] = field(default_factory=dict)
    more: dict[str, Any] = field(default_factory=dict)

    def write(self, folder: Path, photons: int) -> Path:
        light = {"photons": photons // len(self.sources), "wavelength": {"uniform": [300, 700]}}
        config = {
            "geometry": {"gdml": "scene.gdml"} | self.geometry,
            "sources": [light | source for source in self.sources],
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "scene.gdml").write_text(self.gdml.text())
        (folder / "config.json").write_text(json.dumps(config | self.more))
        return folder / "config.json"


def start(**glass: Property) -> Gdml:
    gdml = Gdml()
    gdml.material("air", RINDEX=flat(1))
    gdml.material("glass", **glass)
    gdml.material("oil", RINDEX=slope(1.38, 1.43), ABSLENGTH=flat(600))
    gdml.material("stone")
    gdml.surface(
        "counter", "unified polished dielectric_metal", REFLECTIVITY=flat(0), EFFICIENCY=flat(1)
    )
    return gdml


def finish(gdml: Gdml, *daughters: str) -> Scene:
    """Puts volumes in a room whose walls detect all light, so that hits show where it went."""
    gdml.box("room", "air", (400, 380, 360), *daughters)
    gdml.box("walls", "stone", (420, 420, 420), place("room"))
    gdml.box("world", "stone", (500, 500, 500), place("walls"))
    gdml.border("room", "walls", "counter")
    return Scene(gdml)


def block(gdml: Gdml, material: str = "glass") -> Scene:
    """A block with a sensor in it."""
    gdml.box("sensor", "stone", (2, 40, 30))
    gdml.skin("sensor", "counter")
    gdml.box("block", material, (100, 60, 40), place("sensor", (45, 0, 0)))
    return finish(gdml, place("block", turn=(5, -7, 11)))


def covered(kind: str, value: float = 0, material: str = "glass", **properties: Property) -> Scene:
    gdml = start(**GLASS)
    gdml.surface("cover", kind, value, **properties)
    gdml.skin("block", "cover")
    return block(gdml, material)


def filled(**properties: Property) -> Scene:
    return block(start(**GLASS | properties))


def surfaces() -> Iterator[tuple[str, Scene]]:
    for model, finish_name, kind in itertools.product(MODELS, FINISHES, TYPES):
        roughness = 0.25 if model == "unified" else 0.6
        scene = covered(f"{model} {finish_name} {kind}", roughness, **SHARES, **LOBES)
        yield f"{model}_{finish_name}_{kind.removeprefix('dielectric_')}", scene
    rough = "unified ground dielectric_dielectric"
    yield "bare", filled()
    yield "lambertian", covered(rough, 0.1, REFLECTIVITY=flat(0.95))
    for key in LOBES:
        yield key.lower(), covered(rough, 0.15, **{key: flat(1)})
    yield "very_rough", covered(rough, 1.2, SPECULARLOBECONSTANT=flat(1))
    yield "ground_without_slopes", covered(rough, 0, **LOBES)
    yield "scalar_constants", covered(rough, 0.2, SPECULARLOBECONSTANT=0.9)
    yield "no_properties", covered("glisur ground dielectric_dielectric", 0.2)
    yield "table_finish", covered("glisur polishedtyvekair dielectric_metal", 0.5, **SHARES)
    yield (
        "surface_roughness",
        covered("unified polished dielectric_dielectric", SURFACEROUGHNESS=5e-5),
    )
    through = {"REFLECTIVITY": flat(0.5), "TRANSMITTANCE": slope(0.4, 0.2), "EFFICIENCY": flat(0.5)}
    for name, kind in {
        "dielectric": "polished dielectric_dielectric",
        "metal": "ground dielectric_metal",
        "front": "groundfrontpainted dielectric_dielectric",
        "back": "polishedbackpainted dielectric_dielectric",
    }.items():
        scene = covered(f"unified {kind}", 0.1, RINDEX=flat(1), **through, **LOBES)
        yield f"transmittance_{name}", scene
    for model, finish_name in itertools.product(MODELS, ("polished", "ground")):
        scene = covered(f"{model} {finish_name} dielectric_metal", 0.3, **METAL, **LOBES)
        yield f"complex_{model}_{finish_name}", scene
    yield "complex_dielectric", covered("unified polished dielectric_dielectric", **METAL)
    for name, finish_name, index, frustrated in (
        ("high", "polished", 2.2, 1),
        ("low", "polished", 1.2, 1),
        ("low_unfrustrated", "polished", 1.2, 0),
        ("ground", "ground", 1.9, 1),
    ):
        film = {"COATEDTHICKNESS": 9e-5, "COATEDFRUSTRATEDTRANSMISSION": frustrated}
        scene = covered(f"unified {finish_name} coated", 0.1, COATEDRINDEX=flat(index), **film)
        yield f"coated_{name}", scene


def missing_indices() -> Iterator[tuple[str, Scene]]:
    yield "no_index_bare", block(start(**GLASS), "stone")
    for name, kind in {
        "dielectric": "polished dielectric_dielectric",
        "metal": "polished dielectric_metal",
        "front": "groundfrontpainted dielectric_dielectric",
        "back": "groundbackpainted dielectric_dielectric",
    }.items():
        scene = covered(f"unified {kind}", 0.1, "stone", TRANSMITTANCE=flat(0.1), **SHARES)
        yield f"no_index_{name}", scene
    painted = "unified groundbackpainted dielectric_dielectric"
    yield "no_gap_index", covered(painted, 0.1, REFLECTIVITY=flat(0.9), EFFICIENCY=flat(1))
    yield "back_painted_without_properties", covered(painted, 0.1)
    for finish_name in ("ground", "groundfrontpainted", "polishedbackpainted"):
        scene = covered(f"unified {finish_name} dielectric_dielectric", 0.1, "air", **SHARES)
        yield f"same_material_{finish_name}", scene


def bulk() -> Iterator[tuple[str, Scene]]:
    yield "rayleigh", filled(RAYLEIGH=slope(90, 20))
    lobes = {"MIEHG_FORWARD": 0.8, "MIEHG_BACKWARD": 0.5, "MIEHG_FORWARD_RATIO": 0.7}
    yield "mie", filled(MIEHG=slope(60, 25), **lobes)
    yield "mie_and_rayleigh", filled(MIEHG=flat(50), RAYLEIGH=flat(50), **lobes)
    yield "group_velocity", filled(GROUPVEL=slope(190, 120))
    yield "anomalous_dispersion", filled(RINDEX=[(2, 1.5), (2.6, 1.7), (3, 1.45), (3.6, 1.55)])
    yield "compressibility", filled(ISOTHERMAL_COMPRESSIBILITY=5e-11, RS_SCALE_FACTOR=2)
    yield "wls", filled(**SHIFTER)
    yield "wls_below_its_spectrum", filled(**SHIFTER | {"WLSABSLENGTH": flat(60)})
    yield "wls_poisson_low", filled(**SHIFTER, WLSMEANNUMBERPHOTONS=0.7)
    yield "wls_poisson_high", filled(**SHIFTER, WLSMEANNUMBERPHOTONS=1.6)
    yield "wls2_alone", filled(**SECOND_SHIFTER)
    both = filled(**SHIFTER, **SECOND_SHIFTER, WLSMEANNUMBERPHOTONS2=1.3)
    both.geometry = {"wls_delay": "exponential"}
    yield "wls_and_wls2", both


def neighbours(skins: str, borders: str) -> Scene:
    """Blocks a and b touch; c is flush with three faces of a, one of them on b; d fills one end
    of c. Each surface has its own reflectivity and efficiency."""
    gdml = start(**GLASS)
    gdml.box("d", "glass", (4, 20, 20))
    gdml.box("c", "oil", (20, 20, 20), place("d", (8, 0, 0)))
    gdml.box("a", "glass", (60, 40, 40), place("c", (20, 10, 10)))
    gdml.box("b", "oil", (30, 60, 30))
    for number, use in enumerate(skins.split() + borders.split()):
        kind = ("polished", "ground")[number % 2]
        gdml.surface(
            f"s{number}",
            f"unified {kind} dielectric_dielectric",
            0.1,
            REFLECTIVITY=flat(0.9 - 0.07 * number),
            EFFICIENCY=flat(1 - 0.1 * number),
            SPECULARLOBECONSTANT=flat(0.8),
        )
        if ">" in use:
            gdml.border(*use.split(">"), f"s{number}")
        else:
            gdml.skin(use, f"s{number}")
    return finish(gdml, place("a"), place("b", (45, 0, 5)))


def precedence() -> Iterator[tuple[str, Scene]]:
    yield "flush_bare", neighbours("", "")
    yield "flush_skins", neighbours("a b c d", "")
    yield "flush_mother_skin", neighbours("a", "")
    yield "flush_inner_skins", neighbours("c b", "")
    yield "flush_borders", neighbours("", "a>b b>d c>room room>a a>c d>b")
    yield "flush_skins_and_borders", neighbours("a d", "b>a c>a room>c b>c a>room")
    gdml = start(**GLASS)
    gdml.surface("cover", "unified polished dielectric_dielectric", **SHARES)
    gdml.volume("core", "glass", 'tube rmax="20" z="100" deltaphi="360"')
    gdml.volume("clad", "oil", 'tube rmax="26" z="100" deltaphi="360"', place("core"))
    gdml.volume("ball", "glass", 'orb r="18"')
    gdml.border("core", "room", "cover")
    scene = finish(gdml, place("clad", turn=(0, 80, 0)), place("ball", (0, -60, -20)))
    scene.sources = [INSIDE[0], OUTSIDE[1]]
    yield "round", scene


def scenes() -> dict[str, Scene]:
    return dict(itertools.chain(surfaces(), missing_indices(), bulk(), precedence()))


if __name__ == "__main__":
    for scene_name, each in scenes().items():
        each.write(Path(sys.argv[1]) / scene_name, 1_000_000)
