import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Arrays: TypeAlias = dict[str, NDArray[Any]]
_Doubles: TypeAlias = NDArray[np.float64]
_File: TypeAlias = str | os.PathLike[str]

class InputError(ValueError):
    """The input is at fault. The message names the place and the cause."""

class LostLightError(RuntimeError):
    """More light was lost or cut off than /run/max_lost_fraction accepts."""

    result: Any

class Changes:
    seed: int | None
    def __init__(self) -> None: ...
    def assign(self, text: str) -> None: ...
    def add_mesh(
        self, name: str, vertices: _Doubles, triangles: NDArray[np.uint32], single: bool
    ) -> None: ...
    def add_placements(self, name: str, positions: _Doubles, rotations: _Doubles) -> None: ...
    def add_table(
        self,
        name: str,
        rows: int,
        events: int | None,
        columns: _Arrays,
        materials: Sequence[str],
        lasting: bool,
    ) -> None: ...

class Map:
    @staticmethod
    def load(file: _File) -> Map: ...
    def save(self, file: _File) -> None: ...
    def arrays(self) -> _Arrays: ...
    def seed(self) -> int: ...
    def summary(self) -> str: ...

class Style:
    opaque: bool
    event: int | None
    all_events: bool
    range: Sequence[float] | None
    tracks: int | None
    def add_opacity(self, argument: str, pattern: str, value: float) -> None: ...

class RenderRequest:
    style: Style
    width: int
    height: int
    samples: int
    lit: bool
    photons: int | None
    legend: bool
    title: str | None
    def __init__(self) -> None: ...
    def set_camera(
        self,
        position: Sequence[float] | None,
        target: Sequence[float] | None,
        angles: Sequence[float] | None,
        fov: float | None,
    ) -> None: ...
    def set_up(self, word: str) -> None: ...
    def set_cut(self, word: str) -> None: ...
    def set_colouring(self, word: str) -> None: ...
    def set_background(self, word: str) -> None: ...
    def add_mark(self, word: str) -> None: ...
    def validate(self) -> None: ...

class MemoryRun:
    def __init__(
        self,
        events: int,
        channels: _Doubles,
        numbers: Mapping[str, _Doubles],
        vectors: Mapping[str, _Doubles],
    ) -> None: ...

class Detector:
    def __init__(
        self,
        file: _File,
        text: str | None,
        changes: Changes,
        backend: str | None,
        device: int | None,
    ) -> None: ...
    def backend(self) -> str: ...
    def config(self) -> str: ...
    def index_names(self) -> tuple[_Arrays, list[str], list[str]]: ...
    def set(self, changes: Changes) -> None: ...
    def placements(self, item: str) -> _Arrays: ...
    def move(
        self,
        item: str,
        copies: NDArray[np.uint32],
        positions: _Doubles,
        rotations: _Doubles,
        orthonormalize: bool,
    ) -> None: ...
    def run(self, changes: Changes, output: _File | None) -> tuple[_Arrays, str, str]: ...
    def trace(self, changes: Changes, event: int, photon: int) -> tuple[_Arrays, str, str]: ...
    def check(self) -> tuple[str, list[str]]: ...
    def map(self, changes: Changes) -> Map: ...
    def predict(
        self, map: Map, changes: Changes, nearest: bool, sample: bool, accept: Sequence[str]
    ) -> tuple[_Arrays, str, str]: ...
    def fit(
        self,
        event: _Doubles,
        channel: _Doubles,
        time: _Doubles,
        charge: _Doubles,
        map: Map | None,
        accept: Sequence[str],
    ) -> _Arrays: ...
    def render(
        self,
        request: RenderRequest,
        run: MemoryRun | None,
        run_file: _File | None,
        output: _File | None,
    ) -> NDArray[np.uint8]: ...

def version() -> str: ...
def backends() -> dict[str, list[str]]: ...
def take_warnings() -> list[tuple[str, str, str]]: ...
def set_exiting(value: bool) -> None: ...
def rotation_matrix(json: str) -> _Doubles: ...
def write_root_file(file: _File, write: Callable[[Path], None]) -> None: ...
def check(file: _File, text: str | None, changes: Changes) -> tuple[str, list[str]]: ...
