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


def _words(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def request_of(given: Mapping[str, Any]) -> _core.RenderRequest:
    """`given` has the arguments of Detector.render by name."""
    request, given = _core.RenderRequest(), {k: v for k, v in given.items() if v is not None}
    style, get = request.style, given.get
    if sides := _floats("size", get("size"), 2):
        request.width, request.height = (_arrays.whole_number("size", x, 2**32) for x in sides)
    request.samples = _arrays.whole_number("samples", get("samples", request.samples), 2**32)
    position, target = (_floats(name, get(name), 3) for name in ("position", "target"))
    angles, style.range = (_floats(name, get(name), 2) for name in ("angles", "range"))
    request.set_camera(position, target, angles, float(given["fov"]) if "fov" in given else None)
    style.all_events = str(get("event")) == "all"
    if style.all_events:
        del given["event"]
    for owner, name in (request, "photons"), (style, "tracks"), (style, "event"):
        if name in given:
            setattr(owner, name, _arrays.whole_number(name, given[name]))
    for name, set_word in (
        ("up", request.set_up),
        ("cut", request.set_cut),
        ("colour", request.set_colouring),
        ("background", request.set_background),
    ):
        if name in given:
            set_word(",".join(map(str, np.ravel(given[name]).tolist())))
    for pattern, share in get("opacity", {}).items():
        style.add_opacity("opacity", str(pattern), float(share))
    for pattern in _words(get("hide", ())):
        style.add_opacity("hide", pattern, 0)
    for word in _words(get("mark", ())):
        request.add_mark(word)
    if "title" in given:
        request.title = str(given["title"])
    style.opaque, request.lit, request.legend = (bool(get(x)) for x in ("opaque", "lit", "legend"))
    request.validate()
    return request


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
