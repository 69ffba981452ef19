"""Turns Python's values into a config's JSON, and sets their arrays aside."""

from __future__ import annotations

import itertools
import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._core import InputError
from ._inputs import Mesh, Placements, Rows

File: TypeAlias = "str | os.PathLike[str]"

_MAX_LEVELS = 256
_MAX_EVENTS = 2**32 - 1


class ChangeBuilder:
    """Collects what one call hands to a detector.

    Arrays get names from `numbers`, in place of those of files. Rows that name their events state
    at least `events` of them, so that the last ones may be empty. Rows are copied only if the
    changes are `lasting`, and not for this call alone.
    """

    def __init__(
        self, numbers: itertools.count[int], events: object = None, *, lasting: bool = True
    ) -> None:
        self.changes = _core.Changes()
        self._numbers = numbers
        self._events = events
        self._lasting = lasting
        self._names: dict[Mesh | Placements, str] = {}

    def assign(self, pointer: str, value: object) -> None:
        if not isinstance(pointer, str) or not pointer.startswith("/") or "=" in pointer:
            raise InputError(f'expected a JSON pointer such as "/run/seed", not {pointer!r}')
        self.changes.assign(f"{pointer}={self.text(value, pointer)}")

    def assign_given(self, values: Mapping[str, object]) -> None:
        """Assigns the values that are not None."""
        for pointer, value in values.items():
            if value is not None:
                self.assign(pointer, value)

    def assign_all(self, changes: Mapping[str, object]) -> ChangeBuilder:
        for pointer, value in changes.items():
            self.assign(pointer, value)
        return self

    def seed(self, seed: object) -> None:
        """A plain seed spares the detector a reading of its config, which judges all others."""
        if type(seed) is int and 0 <= seed < 2**64:
            self.changes.seed = seed
        else:
            self.assign_given({"/run/seed": seed})

    def config(
        self,
        config: File | Mapping[str, Any],
        changes: Mapping[str, Any] | None,
        folder: File | None,
    ) -> tuple[str, str | None]:
        """Takes the arguments of a Detector. Returns the config's path, and a dict's JSON."""
        if not isinstance(config, Mapping | str | os.PathLike):
            raise TypeError(f"config must be a file or a dict, not a {type(config).__name__}")
        if not isinstance(changes, Mapping | None):
            raise TypeError('changes must be a dict, such as {"/run/seed": 2}')
        self.assign_all(changes or {})
        if isinstance(config, Mapping):
            file = os.path.join("" if folder is None else os.path.abspath(folder), "<config>")
            return file, self.text(config)
        if folder is not None:
            raise InputError("folder is for a dict; the files of a config file lie beside it")
        return os.path.join(os.getcwd(), config), None

    def text(self, value: object, pointer: str = "") -> str:
        return json.dumps(self._plain(value, pointer, 0))

    def _plain(self, value: object, pointer: str, level: int) -> object:
        if level > _MAX_LEVELS:
            raise InputError(f"{pointer[:60]}...: more than {_MAX_LEVELS} levels within each other")
        if isinstance(value, np.ndarray | np.generic):
            value = (value.astype(float) if value.dtype.kind == "f" else value).tolist()
        if isinstance(value, float) and not math.isfinite(value):
            hint = "; a length that is left out is infinite" if value > 0 else ""
            raise InputError(f"{pointer}: must be a finite number, but is {value}{hint}")
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, Mapping):
            return self._object(value, pointer, level)
        if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
            return [self._plain(x, f"{pointer}/{i}", level + 1) for i, x in enumerate(value)]
        return self._in_memory(value, pointer, level)

    def _object(self, members: Mapping[Any, object], pointer: str, level: int) -> object:
        plain = {}
        for key, value in members.items():
            if not isinstance(key, str):
                raise TypeError(f"{pointer}: a key must be a string, not {key!r}")
            step = key.replace("~", "~0").replace("/", "~1")
            plain[key] = self._plain(value, f"{pointer}/{step}", level + 1)
        return plain

    def _in_memory(self, value: object, pointer: str, level: int) -> object:
        if isinstance(value, Rows):
            return self._plain({**value._source, "file": self._add_rows(value)}, pointer, level)
        if isinstance(value, Mesh | Placements):
            key = "mesh" if isinstance(value, Mesh) else "placements"
            if not pointer.endswith("/" + key):
                raise TypeError(f'{pointer}: {value!r} can only be the value of "{key}"')
            if value not in self._names:
                self._names[value] = self._add_geometry(value)
            return self._names[value]
        if hasattr(value, "__array__"):  # such as a column of pandas or HDF5
            return self._plain(np.asarray(value), pointer, level + 1)
        raise TypeError(f"{pointer}: a config cannot hold a {type(value).__name__}")

    def _name(self, value: object) -> str:
        return f"<{type(value).__name__} {next(self._numbers)}>"

    def _add_geometry(self, value: Mesh | Placements) -> str:
        name = self._name(value)
        if isinstance(value, Mesh):
            self.changes.add_mesh(name, value._vertices, value._triangles, value._single)
        else:
            checked = Placements(value.position, value.rotation)
            self.changes.add_placements(name, checked.position, checked.rotation)
        return name

    def _add_rows(self, rows: Rows) -> str:
        name = self._name(rows)
        columns = {
            label: column if column.ndim == 2 else column[:, np.newaxis]
            for label, column in rows._columns.items()
        }
        self.changes.add_table(
            name, len(rows), self._events_of(rows), columns, rows._materials, self._lasting
        )
        return name

    def _events_of(self, rows: Rows) -> int | None:
        """Wrong numbers are left for the detector to refuse."""
        if "event" not in rows._columns or not isinstance(self._events, int | float | np.number):
            return None
        last = float(rows._columns["event"].max(initial=0))
        wanted = float(np.real(self._events))
        return int(wanted) if last + 1 < wanted <= _MAX_EVENTS else None
