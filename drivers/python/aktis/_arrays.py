"""Checks of the arrays that users give."""

from __future__ import annotations

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Floats = NDArray[np.float64]

_NUMBERS_PER_THREAD = 2**20
_MAX_THREADS = 16


def numbers(name: str, given: ArrayLike, whole: bool = False) -> NDArray[Any]:
    """As an array of real numbers, which must be integers if `whole`."""
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked values; fill them or leave their rows out")
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind not in ("iu" if whole and array.size > 0 else "iuf"):
        wanted = "integers" if whole else "real numbers"
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def rows(name: str, given: ArrayLike, shape: tuple[int, ...] = ()) -> NDArray[Any]:
    """Contiguous rows of this shape, in float32 or float64. One row may come without its axis."""
    array = numbers(name, given)
    if array.shape == shape:
        array = array[np.newaxis]
    if array.shape[1:] != shape or array.ndim == 0:
        several = str(("N", *shape)).replace("'", "")
        raise InputError(f"{name} must have the shape {several} or {shape}, not {array.shape}")
    single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    return _contiguous(array, np.float32 if single else np.float64)


def _contiguous(array: NDArray[Any], dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """The array itself if it is fit, and else a copy. Several threads make a large one."""
    threads = min(array.size // _NUMBERS_PER_THREAD, len(os.sched_getaffinity(0)), _MAX_THREADS)
    if threads < 2 or (array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned):
        return np.require(array, dtype, ["C", "A"])
    copy = np.empty(array.shape, dtype)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(np.copyto, np.array_split(copy, threads), np.array_split(array, threads)))
    return copy


def doubles(given: ArrayLike) -> Floats:
    return np.require(given, np.float64, ["C", "A"])


def finite_rows(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    array = doubles(rows(name, given, shape))
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise InputError(f"{name}: row {row} (counted from 0) is not finite")
    return array


def whole_number(name: str, given: object, limit: int = 2**64) -> int:
    """From 0 to below `limit`. A float such as 1e6 will do."""
    number = given.item() if isinstance(given, np.generic) else given
    if isinstance(number, bool) or not isinstance(number, int | float) or number % 1 != 0:
        raise InputError(f"{name}: expected a whole number, not {given!r}")
    if not 0 <= number < limit:
        raise InputError(f"{name}: {number} is out of range")
    return int(number)


def indices(name: str, given: ArrayLike, count: int, noun: str) -> NDArray[np.uint32]:
    """As indices of `count` things, which messages call `noun`."""
    array = numbers(name, given, whole=True)
    wrong = array[(array < 0) | (array >= count)]
    if wrong.size > 0:
        raise InputError(f"{name} has {wrong[0]}, but the {count} {noun} are counted from 0")
    return np.array(array, np.uint32, order="C")


def common_length(columns: Mapping[str, NDArray[Any]]) -> int:
    """The number of rows that the columns share. A column of one row stands for any number."""
    lengths = {name: len(column) for name, column in columns.items() if len(column) != 1}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"the numbers of rows differ: {found}")
    return next(iter(lengths.values()), 1)


def repeated(array: Floats, count: int) -> Floats:
    """A copy with `count` rows, of which it has one or all."""
    return np.array(np.broadcast_to(array, (count, *array.shape[1:])), order="C")
