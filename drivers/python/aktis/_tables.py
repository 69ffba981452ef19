"""Results as columns of equal length. docs/reference/output.md and docs/reference/readout.md describe each column."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

AnyTable = TypeVar("AnyTable", bound="Table")


class Process(enum.IntEnum):
    """What ended a step. The first six are the fates, of which each photon has one."""

    DETECTED = 0
    SURFACE_ABSORBED = 1
    BULK_ABSORBED = 2
    ESCAPED = 3
    STEP_LIMIT = 4
    LOST = 5
    EMITTED = 6
    RAYLEIGH = 7
    REEMITTED = 8
    DIFFUSE = 9
    SPECULAR = 10
    FRESNEL_REFLECTED = 11
    TOTAL_INTERNAL = 12
    REFRACTED = 13
    CROSSED = 14
    MIE = 15

    @property
    def flag(self) -> int:
        """Its bit in a column of flags."""
        return 1 << self.value


class Table:
    """Each column is an attribute. table["time"] is a column too, and dict(table) has them all.

    Any other index chooses rows, as in NumPy: hits[hits.event == 3], hits[:10] or hits[0].
    """

    def keys(self) -> list[str]:
        """The names of the columns."""
        return list(vars(self))

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __contains__(self, name: object) -> bool:
        return name in vars(self)

    @overload
    def __getitem__(self, index: str) -> NDArray[Any]: ...

    @overload
    def __getitem__(self: AnyTable, index: int | slice | list[int] | NDArray[Any]) -> AnyTable: ...

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return vars(self)[index]
        rows = object.__new__(type(self))
        vars(rows).update({name: column[index] for name, column in vars(self).items()})
        return rows

    def __repr__(self) -> str:
        if np.ndim(next(iter(vars(self).values()))) == 0:
            values = ", ".join(f"{name}={value}" for name, value in vars(self).items())
            return f"<row of {type(self).__name__}: {values}>"
        return f"<{len(self):,} {type(self).__name__}: {', '.join(self.keys())}>"


@dataclass(frozen=True, repr=False, eq=False)
class Hits(Table):
    """Detected photons, sorted by event, photon and secondary."""

    event: NDArray[np.uint32]
    photon: NDArray[np.uint64]
    secondary: NDArray[np.uint32]
    channel: NDArray[np.uint32]
    time: NDArray[np.float64]
    wavelength: NDArray[np.float32]
    position: NDArray[np.float32]
    direction: NDArray[np.float32]
    flags: NDArray[np.uint32]
    weight: NDArray[np.float32]
    track: NDArray[np.int32]


@dataclass(frozen=True, repr=False, eq=False)
class States(Table):
    """Photons as they are just after a `process`, and after so many `steps`."""

    event: NDArray[np.uint32]
    photon: NDArray[np.uint64]
    position: NDArray[np.float64]
    time: NDArray[np.float64]
    direction: NDArray[np.float32]
    polarization: NDArray[np.float32]
    wavelength: NDArray[np.float32]
    material: NDArray[np.uint32]
    process: NDArray[np.uint32]
    solid: NDArray[np.uint32]
    flags: NDArray[np.uint32]
    steps: NDArray[np.uint32]


@dataclass(frozen=True, repr=False, eq=False)
class Photoelectrons(Table):
    """Sorted by event; within one, as the hits are, and then come the dark counts."""

    event: NDArray[np.uint32]
    photon: NDArray[np.uint64]
    secondary: NDArray[np.uint32]
    channel: NDArray[np.uint32]
    time: NDArray[np.float64]
    charge: NDArray[np.float32]
    flags: NDArray[np.uint32]


@dataclass(frozen=True, repr=False, eq=False)
class Signals(Table):
    """The earliest time and the total charge of each channel that fired, by event and channel."""

    event: NDArray[np.uint32]
    channel: NDArray[np.uint32]
    time: NDArray[np.float64]
    charge: NDArray[np.float64]
    count: NDArray[np.uint64]
    flags: NDArray[np.uint32]


@dataclass(frozen=True, repr=False, eq=False)
class Channels(Table):
    """Placed copies of solids that can detect. A column `channel` holds rows of this table."""

    id: NDArray[np.uint64]
    name: NDArray[np.str_]
    position: NDArray[np.float64]
    rotation: NDArray[np.float64]
    solid: NDArray[np.uint32]


@dataclass(frozen=True, repr=False, eq=False)
class Fits(Table):
    """The flash that best explains each event. `time` is NaN from a map without times."""

    event: NDArray[np.uint32]
    position: NDArray[np.float64]
    time: NDArray[np.float64]
    photons: NDArray[np.float64]
    log_likelihood: NDArray[np.float64]
    converged: NDArray[np.bool_]


def group(arrays: dict[str, NDArray[Any]], name: str) -> dict[str, NDArray[Any]]:
    """The arrays NAME/COLUMN, by COLUMN."""
    prefix = name + "/"
    return {key.removeprefix(prefix): x for key, x in arrays.items() if key.startswith(prefix)}
