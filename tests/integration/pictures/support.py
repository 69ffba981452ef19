"""Small detectors, the program, and a reader of its PNG files."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import Any

AKTIS = os.environ["AKTIS"]
ROOT = Path(__file__).resolve().parents[3]
SKY = (0x0E, 0x11, 0x18)
MARKUP = '<img src=x onerror="document.title=1"> & more'

Json = dict[str, Any]
Colour = tuple[int, ...]


class Picture:
    def __init__(self, png: bytes) -> None:
        assert png.startswith(b"\x89PNG\r\n\x1a\n")
        self.width, self.height, depth, kind = struct.unpack(">IIBB", png[16:26])
        assert (depth, kind) == (8, 2)
        data, at = b"", 8
        while at < len(png):
            size, name = struct.unpack(">I4s", png[at : at + 8])
            data += png[at + 8 : at + 8 + size] if name == b"IDAT" else b""
            at += size + 12
        raw, stride = zlib.decompress(data), 3 * self.width + 1
        self.pixels: list[Colour] = []
        above = [0] * (stride + 2)
        for start in range(0, len(raw), stride):
            above = unfiltered(raw[start], raw[start + 1 : start + stride], above)
            self.pixels += zip(above[3::3], above[4::3], above[5::3])

    def at(self, x: float, y: float) -> Colour:
        return self.pixels[int(y) * self.width + int(x)]

    def middle(self) -> Colour:
        return self.at(self.width / 2, self.height / 2)

    def drawn(self) -> list[tuple[int, int]]:
        """The pixels that are not of the background."""
        return [(i % self.width, i // self.width) for i, c in enumerate(self.pixels) if c != SKY]


def unfiltered(kind: int, row: bytes, above: list[int]) -> list[int]:
    """A row after one black pixel, as `above` is."""
    out = [0, 0, 0]
    for i, byte in enumerate(row):
        a, b, c = out[i], above[i + 3], above[i]
        if kind == 4:
            gaps = [abs(a + b - c - x) for x in (a, b, c)]
            guess = (a, b, c)[gaps.index(min(gaps))]
        else:
            guess = (0, a, b, (a + b) // 2)[kind]
        out.append((byte + guess) % 256)
    return out


def ball(name: str, position: list[float], radius: float, **more: str) -> Json:
    shape = {"type": "sphere", "radius": radius}
    return {"name": name, "shape": shape, "inside": "glass", "position": position, **more}


def box(name: str, position: list[float], size: list[float], **more: str) -> Json:
    shape = {"type": "box", "size": size}
    return {"name": name, "shape": shape, "inside": "glass", "position": position, **more}


def beam(position: list[float], direction: list[float], photons: int, **more: float) -> Json:
    source = {"type": "beam", "position": position, "direction": direction, "photons": photons}
    return {**source, "wavelength": 520, **more}


def detector(items: list[Json], sources: list[Json], **more: Json) -> Json:
    return {
        "format": 1,
        "materials": {"air": {"refractive_index": 1}, "glass": {"refractive_index": 1.5}},
        "surfaces": {"black": {"absorb": 1}, "cathode": {"detect": 1}, "mirror": {"specular": 1}},
        "geometry": {"world": "air", "items": items},
        "sources": sources,
        **more,
    }


def three_sensors() -> Json:
    """In a row along x, facing -y. Each event has 30 early hits in the first, and 10 in the second."""
    items = [
        box(name, [x, 0, 0], [80, 10, 80], surface="cathode")
        for name, x in (("left", -100), (MARKUP, 0), ("right", 100))
    ]
    sources = [beam([-100, -50, 30], [0, 1, 0], 30), beam([0, -50, 30], [0, 1, 0], 10, time=100)]
    return detector(items, sources, run={"events": 2}, output={"save": ["hits", "tracks"]})


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def configure(self, config: Json) -> None:
        (self.folder / "config.json").write_text(json.dumps(config))

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [AKTIS, *words], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def result(self, *words: str) -> Json:
        done = self.call(*words, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def simulate(self, config: Json) -> Json:
        self.configure(config)
        return self.result("run", "config.json", "-o", "run.h5", "--backend=serial")

    def assert_refused(self, words: list[str], cause: str) -> None:
        done = self.call(*words)
        self.assertEqual((done.returncode, done.stdout), (2, ""), words)
        self.assertIn(cause, done.stderr)
