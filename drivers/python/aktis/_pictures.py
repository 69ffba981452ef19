"""Turns the arguments of Detector.render into a request."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._core import InputError
from ._run import Run
from ._tables import group

# By group of a run: the columns that pictures read, with their paths in a run's file.
_SHOWN = {
    "hits": {name: f"hits/{name}" for name in ("event", "channel", "time", "weight")},
    **{
        table: {name: f"{table}/{name}" for name in ("event", "channel", "time", "charge")}
        for table in ("photoelectrons", "signals")
    },
    "final": {
        "event": "photons/event",
        "process": "photons/final/process",
        "position": "photons/final/position",
    },
    "tracks": {"position": "tracks/position", "wavelength": "tracks/wavelength"},
}


def _floats(name: str, given: ArrayLike | None, count: int) -> list[float] | None:
    if given is None:
        return None
    values = _arrays.numbers(name, given).ravel()
    if len(values) != count:
        raise InputError(f"{name}: expected {count} numbers, not {len(values)}")
    return [float(value) for value in values]


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(map(str, given))


def set_frame(
    request: _core.RenderRequest, size: Any, samples: Any, photons: Any, title: Any
) -> None:
    if sides := _floats("size", size, 2):
        request.width, request.height = (_arrays.whole_number("size", x, 2**32) for x in sides)
    if samples is not None:
        request.samples = _arrays.whole_number("samples", samples, 2**32)
    if photons is not None:
        request.photons = _arrays.whole_number("photons", photons)
    if title is not None:
        request.title = str(title)


def set_camera(
    request: _core.RenderRequest,
    position: Any,
    target: Any,
    angles: Any,
    fov: Any,
    up: Any,
    cut: Any,
) -> None:
    request.set_camera(
        _floats("position", position, 3),
        _floats("target", target, 3),
        _floats("angles", angles, 2),
        None if fov is None else float(fov),
    )
    if up is not None:
        request.set_up(str(up))
    if cut is not None:
        request.set_cut(cut if isinstance(cut, str) else ",".join(map(str, np.ravel(cut).tolist())))


def set_solids(
    request: _core.RenderRequest,
    colour: Any,
    background: Any,
    opacity: Mapping[str, float],
    hide: Any,
) -> None:
    if colour is not None:
        request.set_colouring(str(colour))
    if background is not None:
        request.set_background(str(background))
    for pattern, share in opacity.items():
        request.style.add_opacity("opacity", str(pattern), float(share))
    for pattern in _words(hide):
        request.style.add_opacity("hide", pattern, 0)


def set_overlays(
    request: _core.RenderRequest, event: Any, scale: Any, tracks: Any, mark: Any
) -> None:
    request.style.all_events = isinstance(event, str) and event == "all"
    if event is not None and not request.style.all_events:
        request.style.event = _arrays.whole_number("event", event)
    if ends := _floats("range", scale, 2):
        request.style.range = ends
    if tracks is not None:
        request.style.tracks = _arrays.whole_number("tracks", tracks)
    for word in _words(mark):
        request.add_mark(word)


def shown_run(
    run: Run | str | os.PathLike[str] | None, style: _core.Style
) -> tuple[_core.MemoryRun | None, str | None]:
    """The run in memory, with only the rows of the chosen event, or else its file."""
    if not isinstance(run, Run | str | os.PathLike | None):
        raise TypeError(f"expected a Run or its file, not {run!r}")
    if not isinstance(run, Run):
        return None, None if run is None else os.fspath(run)
    columns = {"channels/hits": _arrays.doubles(run.counts)}
    for name, paths in _SHOWN.items():
        table = group(run._arrays, name)
        if not table:
            continue
        rows = slice(None) if style.all_events else table["event"] == float(style.event or 0)
        columns.update({path: _arrays.doubles(table[key][rows]) for key, path in paths.items()})
        if name == "final" and group(run._arrays, "tracks"):
            ends = np.append(0, np.cumsum(table["steps"][rows] + 1))
            columns["tracks/indptr"] = _arrays.doubles(ends)
    numbers = {path: column for path, column in columns.items() if column.ndim == 1}
    vectors = {path: column for path, column in columns.items() if column.ndim == 2}
    positions = _arrays.doubles(run.channels.position)
    return _core.MemoryRun(run.summary["events"], positions, numbers, vectors), None
