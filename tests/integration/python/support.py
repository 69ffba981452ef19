"""Small detectors, and what the build lacks."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"
TANK = ROOT / "tests/data/tank.json"
FLASH = {"type": "point", "photons": 3000, "position": [10, 20, 30], "wavelength": 420}


def needs(option):
    """AKTIS_WITHOUT lists the options that are off in the build; Geant4 is by default."""
    without = os.environ.get("AKTIS_WITHOUT", "GEANT4").split(",")
    return pytest.mark.skipif(option in without, reason=f"AKTIS_ENABLE_{option} is off")


def cube(side=100.0):
    """Its vertices, and its triangles wound outwards."""
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    triangles = [t for a, b, c, d in faces for t in ((a, b, c), (a, c, d))]
    return corners * side / 2, np.array(triangles)


def write_stl(path, vertices, triangles):
    facets = [struct.pack("<12fH", 0, 0, 0, *vertices[t].ravel(), 0) for t in triangles]
    path.write_bytes(bytes(80) + struct.pack("<I", len(facets)) + b"".join(facets))


def cell(*items):
    """Open water with a glass block and a row of sensors, so that light also escapes."""
    block = {"type": "box", "size": [80, 120, 60]}
    return {
        "materials": {
            "water": {"refractive_index": 1.33, "absorption_length": 2000, "rayleigh_length": 900},
            "glass": {"refractive_index": 1.5},
        },
        "surfaces": {"cathode": {"detect": 0.5, "absorb": 0.2}, "paint": {"diffuse": 0.3}},
        "geometry": {
            "world": "water",
            "items": [
                {"name": "block", "shape": block, "inside": "glass", "surface": "paint"}
                | {"position": [150, 0, 0]},
                {"name": "pmt", "shape": {"type": "sphere", "radius": 80}, "inside": "glass"}
                | {"surface": "cathode", "position": [0, 0, 300]}
                | {"layout": {"type": "grid", "counts": [3, 1, 1], "pitch": [200, 0, 0]}},
                *items,
            ],
        },
        "sources": [dict(FLASH)],
        "run": {"seed": 1},
    }


def assert_same(table, columns):
    """Each of the columns is in the table, with the same type and values."""
    assert len(table) > 0
    for name, column in columns.items():
        assert table[name].dtype == column.dtype, name
        np.testing.assert_array_equal(table[name], column[:], name)


def python(code, cwd=None):
    """Runs it in a new interpreter, which can import this file too."""
    prelude = f"import aktis, sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    return subprocess.run(
        [sys.executable, "-B", "-c", prelude + code],
        capture_output=True,
        check=False,
        cwd=cwd,
        text=True,
        timeout=600,
    )
