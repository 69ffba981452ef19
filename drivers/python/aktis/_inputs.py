"""Arrays that stand in a config where it would name a file."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._core import InputError


class Mesh:
    """Triangles, as the value of an item's "mesh". They are welded and repaired as a file's are.

    `vertices` is N x 3, and `triangles` is M x 3 indices of them. Vertices of float32 are allowed
    their rounding where faces touch, so do not convert them to float64.
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None:
        self._single = _arrays.numbers("vertices", vertices).dtype.str[1:] in ("f2", "f4")
        self._vertices = _arrays.finite_rows("vertices", vertices, (3,)).copy()
        self._triangles = _arrays.indices("triangles", triangles, len(self._vertices), "vertices")
        if self._triangles.shape[1:] != (3,):
            raise InputError(f"triangles must have the shape (N, 3), not {self._triangles.shape}")

    def __repr__(self) -> str:
        return f"<Mesh of {len(self._triangles):,} triangles>"


class Placements:
    """Copies of an item, as the value of its "placements": outer = rotation @ local + position.

    `position` is N x 3, and `rotation` N x 3 x 3. One row of either holds for all copies.
    """

    position: NDArray[np.float64]
    rotation: NDArray[np.float64]

    def __init__(self, position: ArrayLike, rotation: ArrayLike | None = None) -> None:
        points = _arrays.finite_rows("position", position, (3,))
        matrices = _arrays.finite_rows(
            "rotation", np.eye(3) if rotation is None else rotation, (3, 3)
        )
        count = _arrays.common_length({"position": points, "rotation": matrices})
        self.position = _arrays.repeated(points, count)
        self.rotation = _arrays.repeated(matrices, count)

    def __len__(self) -> int:
        return len(self.position)

    def __repr__(self) -> str:
        return f"<Placements of {len(self):,} copies>"


class Rows:
    """A source whose rows are arrays. Their values are checked when a detector takes them.

    An array of float32 or float64 in C order is not copied, so each run sees the values that it has
    then. Any other is converted now.
    """

    def __init__(
        self,
        source: dict[str, Any],
        vectors: dict[str, ArrayLike | None],
        scalars: dict[str, ArrayLike | None],
    ) -> None:
        self._source = source
        self._materials: list[str] = []
        self._columns = {
            name: _arrays.rows(name, column, shape)
            for columns, shape in ((vectors, (3,)), (scalars, ()))
            for name, column in columns.items()
            if column is not None
        }
        self._length = _arrays.common_length(self._columns)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<{len(self):,} {type(self).__name__}: {', '.join(self._columns)}>"


class Photons(Rows):
    """A source with one row for each photon. One value for a column holds for all rows.

    Without `polarization`, it is random. Without `event`, every event has all photons. Hits keep
    the `track`.
    """

    def __init__(
        self,
        position: ArrayLike,
        direction: ArrayLike,
        wavelength: ArrayLike,
        *,
        time: ArrayLike | None = None,
        polarization: ArrayLike | None = None,
        event: ArrayLike | None = None,
        track: ArrayLike | None = None,
    ) -> None:
        super().__init__(
            {"type": "photons"},
            {"position": position, "direction": direction, "polarization": polarization},
            {"wavelength": wavelength, "time": time, "event": event, "track": track},
        )


class Steps(Rows):
    """A source with one row for each straight step of a particle, with the columns of a step file.

    One value for a column holds for all rows. `beta0`, with `end` and `charge`, gives Cherenkov
    light, and `deposit` scintillation. `material` holds names.
    """

    def __init__(
        self,
        start: ArrayLike,
        end: ArrayLike | None = None,
        *,
        t0: ArrayLike | None = None,
        t1: ArrayLike | None = None,
        beta0: ArrayLike | None = None,
        beta1: ArrayLike | None = None,
        charge: ArrayLike | None = None,
        deposit: ArrayLike | None = None,
        length: ArrayLike | None = None,
        particle: ArrayLike | None = None,
        kinetic_energy: ArrayLike | None = None,
        event: ArrayLike | None = None,
        track: ArrayLike | None = None,
        material: ArrayLike | None = None,
        cherenkov_photons: ArrayLike | None = None,
        scintillation_photons: ArrayLike | None = None,
        component: ArrayLike | None = None,
        cherenkov: bool = True,
        scintillation: bool = True,
    ) -> None:
        names, places = ([], None) if material is None else _numbered(material)
        super().__init__(
            {"type": "steps", "cherenkov": cherenkov, "scintillation": scintillation},
            {"start": start, "end": end},
            {
                "t0": t0,
                "t1": t1,
                "beta0": beta0,
                "beta1": beta1,
                "charge": charge,
                "deposit": deposit,
                "length": length,
                "particle": particle,
                "kinetic_energy": kinetic_energy,
                "event": event,
                "track": track,
                "material": places,
                "cherenkov_photons": cherenkov_photons,
                "scintillation_photons": scintillation_photons,
                "component": component,
            },
        )
        self._materials = names


def _numbered(materials: ArrayLike) -> tuple[list[str], _arrays.Floats]:
    """The names that occur, and each row's place among them, which is NaN for an empty one."""
    given = np.asarray(materials)
    if given.dtype.kind not in "USOT" and given.size > 0:
        raise TypeError(f"material must hold names, not {given.dtype}")
    if given.dtype.kind == "O" and not all(isinstance(name, str | bytes) for name in given.flat):
        raise TypeError('material must hold names; "" stands for those that the step crosses')
    found, places = np.unique(given, return_inverse=True)
    names = [name.decode() if isinstance(name, bytes) else str(name) for name in found]
    numbers = np.array([i if name else np.nan for i, name in enumerate(names)])
    return names, numbers[places.reshape(given.shape)]
