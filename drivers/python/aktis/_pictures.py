"""Detector.render's arguments, as `aktis render` takes them."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core
from ._core import InputError
from ._run import Run
from ._tables import group

Options = dict[str, list[str]]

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


def _word(value: object, separator: str = ",") -> str:
    if isinstance(value, str):
        return value
    return separator.join(map(str, np.ravel(np.asarray(value)).tolist()))


def options_of(
    values: Mapping[str, object], lists: Mapping[str, Any], switches: Mapping[str, bool]
) -> Options:
    options = {
        name: [_word(value, "x" if name == "size" else ",")]
        for name, value in values.items()
        if value is not None
    }
    for name, words in lists.items():
        if words is not None and len(words) > 0:
            options[name] = [words] if isinstance(words, str) else [str(word) for word in words]
    options.update({name: [] for name, is_on in switches.items() if is_on})
    return options


def _shown_columns(run: Run, event: str) -> dict[str, NDArray[Any]]:
    """Only the rows of the event, if that is a number."""
    columns = {"channels/hits": run.counts}
    for name, paths in _SHOWN.items():
        table = group(run._arrays, name)
        if not table:
            continue
        rows = table["event"] == float(event) if event.isdecimal() else slice(None)
        columns.update({path: table[column][rows] for column, path in paths.items()})
        if name == "final" and group(run._arrays, "tracks"):
            columns["tracks/indptr"] = np.append(0, np.cumsum(table["steps"][rows] + 1))
    return {path: _arrays.doubles(column) for path, column in columns.items()}


def draw(
    detector: _core.Detector,
    options: Options,
    run: Run | str | os.PathLike[str] | None,
    output: str | None,
) -> NDArray[np.uint8]:
    if not isinstance(run, Run | str | os.PathLike | None):
        raise TypeError(f"expected a Run or its file, not {run!r}")
    if not isinstance(run, Run):
        return detector.render(options, None if run is None else os.fspath(run), output)
    columns = _shown_columns(run, options.get("event", ["0"])[0])
    with tempfile.TemporaryDirectory(prefix="aktis-") as folder:
        file = str(Path(folder) / "run.h5")
        _core.write_shown_run(
            file,
            json.dumps(run.summary),
            _arrays.doubles(run.channels.position),
            {path: column for path, column in columns.items() if column.ndim == 1},
            {path: column for path, column in columns.items() if column.ndim == 2},
        )
        try:
            return detector.render(options, file, output)
        except InputError as error:
            raise InputError(str(error).replace(file, "the run")) from None
