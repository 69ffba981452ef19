"""A detector that is built once, and then run, changed and run again."""

from __future__ import annotations

import itertools
import json
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _pictures
from ._calls import call, discard
from ._check import Finding, findings
from ._config import ChangeBuilder, File
from ._core import InputError, LostLightError
from ._inputs import Photons, Placements, Steps
from ._maps import LightMap, Mismatch, Prediction, mismatches, sparse
from ._run import IndexNames, Run, Trace
from ._tables import Channels, Fits, Signals, States, group

Source: TypeAlias = "Mapping[str, Any] | Photons | Steps"
Outcome = TypeVar("Outcome", Run, LightMap)

_NOTHING: Any = object()


class Detector:
    """Builds the detector of a config, and keeps it on a device.

    `config` is a JSON file, or a dict with the same keys whose files lie in `folder`. A dict may
    hold NumPy arrays for lists, and a Mesh, Placements, Photons or Steps in place of a file.
    `changes` are made first, as by `set`. `backend` is one of backends(), by default the fastest
    that has a device, and `device` counts its devices from 0.

    A change that is refused changes nothing.
    """

    def __init__(
        self,
        config: File | Mapping[str, Any],
        changes: Mapping[str, Any] | None = None,
        *,
        folder: File | None = None,
        backend: str | None = None,
        device: int | None = None,
    ) -> None:
        self._numbers = itertools.count()
        builder = ChangeBuilder(self._numbers)
        file, text = builder.config(config, changes, folder)
        if not isinstance(backend, str | None) or not isinstance(device, int | np.integer | None):
            raise TypeError("backend must be a name, and device an integer")
        index = None if device is None else int(device)
        self._names: IndexNames | None = None
        self._held: list[_core.Detector] = []

        def build() -> None:
            self._held.append(_core.Detector(file, text, builder.changes, backend, index))
            weakref.finalize(self, discard, self._held).atexit = False

        call(build)

    @property
    def backend(self) -> str:
        """Where its photons run."""
        return self._held[0].backend()

    @property
    def config(self) -> dict[str, Any]:
        """A copy of the config, with its defaults and with what `set` and `move` changed."""
        return dict(json.loads(call(self._held[0].config)))

    @property
    def channels(self) -> Channels:
        """Its channels, as they lie now."""
        return call(self._index_names).channels

    def run(
        self,
        sources: Source | Sequence[Source] | None = None,
        *,
        events: int | None = None,
        seed: int | None = None,
        save: str | Sequence[str] | None = None,
        output: File | None = None,
    ) -> Run:
        """Follows the photons of the sources. What is left out is the config's.

        Sources that are given run once, or for as many events as their rows name, unless `events`
        is given too. Without `seed`, each call draws fresh random numbers; the result's `seed`
        repeats it. `save` chooses among "hits", "photons", "tracks", "photoelectrons" and
        "signals". With `output`, those rows stream to that HDF5 file and are not kept in memory.

        Raises LostLightError if more light is lost than the config accepts.
        """
        builder = self._light(sources, events, seed)
        words = None if save is None else [save] if isinstance(save, str) else list(save)
        if words is not None and not all(isinstance(word, str) for word in words):
            raise TypeError(f'save must hold names such as "hits", not {save!r}')
        builder.assign_given({"/output/save": words})
        file = None if output is None else os.fspath(output)
        run = call(lambda: Run(*self._held[0].run(builder.changes, file), self._index_names()))
        return _unless_failed(run)

    def trace(
        self,
        sources: Source | Sequence[Source] | None = None,
        *,
        event: int = 0,
        photon: int = 0,
        events: int | None = None,
        seed: int | None = None,
    ) -> Trace:
        """Replays one photon of a run, step by step. `photon` counts from 0 within `event`.

        Give the `sources` and `events` of that run, and its result's `seed`. Without `seed`, it
        takes the config's, as `aktis trace` does.
        """
        builder = self._light(sources, events, seed)
        which = _arrays.whole_number("event", event), _arrays.whole_number("photon", photon)
        (arrays, summary, text), names = call(
            lambda: (self._held[0].trace(builder.changes, *which), self._index_names())
        )
        states, secondaries = States(**group(arrays, "tracks")), json.loads(summary)["secondaries"]
        return Trace(states, secondaries, names.materials, names.solids, text)

    def check(self) -> list[Finding]:
        """Looks for faults in the geometry and the optics as they are now, as `aktis check` does.

        aktis.check also takes a config that is too faulty to become a Detector.
        """
        return findings(*call(self._held[0].check))

    @overload
    def set(self, pointer: str, value: Any, /) -> None: ...

    @overload
    def set(self, changes: Mapping[str, Any], /) -> None: ...

    def set(self, target: str | Mapping[str, Any], value: Any = _NOTHING, /) -> None:
        """Changes the config at a JSON pointer, or at all pointers of a dict together.

            detector.set("/materials/water/absorption_length", 5e4)

        Only a change under /parts or /geometry builds the geometry anew.
        """
        if isinstance(target, Mapping) != (value is _NOTHING):
            raise TypeError("set takes a pointer and a value, or one dict of them")
        changes = target if isinstance(target, Mapping) else {target: value}
        builder = ChangeBuilder(self._numbers).assign_all(changes)
        self._change(lambda: self._held[0].set(builder.changes))

    def placements(self, item: str) -> Placements:
        """Where the copies of an item lie now. `item` is as for `move`."""
        return Placements(**call(lambda: _placements(self._held[0], item)))

    def move(
        self,
        item: str,
        position: ArrayLike | None = None,
        rotation: ArrayLike | Mapping[str, Any] | None = None,
        *,
        copy: ArrayLike | None = None,
    ) -> None:
        """Gives copies of an item a new position, a new rotation, or both, in place of the old.

        `item` is the name of one of /geometry/items, or of a GDML physical volume. `copy` is an
        index or several, and by default all. `position` has a row for each. `rotation` is a matrix
        for each or one for all, or a dict of "axis" and "angle" as in a config. The move becomes
        part of the config.
        """
        if position is None and rotation is None:
            raise TypeError("move needs a position, a rotation or both")
        points = None if position is None else _arrays.finite_rows("position", position, (3,))
        matrices = None
        if isinstance(rotation, Mapping):
            matrices = _core.rotation_matrix(
                ChangeBuilder(self._numbers).text(rotation, "/rotation")
            )
        elif rotation is not None:
            matrices = _arrays.finite_rows("rotation", rotation, (3, 3))
        orthonormalize = rotation is not None and not isinstance(rotation, Mapping)
        self._change(lambda: _move(self._held[0], item, copy, points, matrices, orthonormalize))

    def map(
        self,
        *,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        voxels: ArrayLike | None = None,
        photons: float | None = None,
        wavelength: float | Mapping[str, Any] | None = None,
        medium: str | None = None,
        precision: float | None = None,
        time: Mapping[str, float] | None = None,
        seed: int | None = None,
    ) -> LightMap:
        """Finds each channel's visibility from every voxel of a grid.

        The arguments are the keys of a config's "map". What is left out is the config's, but
        `seed` is as for `run`.
        """
        builder = ChangeBuilder(self._numbers)
        builder.assign_given(
            {
                "/map/lower": lower,
                "/map/upper": upper,
                "/map/voxels": voxels,
                "/map/photons": photons,
                "/map/wavelength": wavelength,
                "/map/medium": medium,
                "/map/precision": precision,
                "/map/time": time,
            }
        )
        builder.seed(seed)
        return _unless_failed(LightMap(call(lambda: self._held[0].map(builder.changes))))

    def predict(
        self,
        light_map: LightMap,
        sources: Source | Sequence[Source] | None = None,
        *,
        events: int | None = None,
        seed: int | None = None,
        sample: bool = False,
        nearest: bool = False,
        accept: Mismatch | Sequence[Mismatch] = (),
    ) -> Prediction:
        """Turns isotropic points or steps into hits through a map, without following photons.

        `sources`, `events` and `seed` are as for `run`. `sample` also draws Poisson counts, and
        `nearest` takes each point's own voxel in place of interpolating. Light or a detector that
        the map does not describe is refused, unless `accept` names that kind of mismatch.
        """
        held, builder = _held_map(light_map), self._light(sources, events, seed)
        words = mismatches(accept)
        arrays, summary, _ = call(
            lambda: self._held[0].predict(held, builder.changes, bool(nearest), bool(sample), words)
        )
        channels = light_map.visibility.shape[1]
        sampled = sparse(arrays, "sampled", channels) if sample else None
        return Prediction(sparse(arrays, "expected", channels), sampled, json.loads(summary))

    def fit(
        self,
        signals: Signals | Mapping[str, ArrayLike],
        light_map: LightMap | None = None,
        *,
        accept: Mismatch | Sequence[Mismatch] = (),
    ) -> Fits:
        """Finds the position, time and brightness of a flash in each event that has a signal.

        `signals` has the columns event, channel, time and charge. Without a map, the points of the
        config's "map" are simulated as the search comes near them. `accept` is as for `predict`.
        """
        names = "event", "channel", "time", "charge"
        if not hasattr(signals, "keys") or not all(name in signals for name in names):
            raise TypeError(f"signals must have the columns {', '.join(names)}, as run.signals has")
        columns = {name: _arrays.doubles(_arrays.rows(name, signals[name])) for name in names}
        count = _arrays.common_length(columns)
        event, channel, time, charge = (_arrays.repeated(x, count) for x in columns.values())
        held = None if light_map is None else _held_map(light_map)
        words = mismatches(accept)
        fits = call(lambda: self._held[0].fit(event, channel, time, charge, held, words))
        return Fits(**{**fits, "converged": fits["converged"].view(np.bool_)})

    def render(
        self,
        run: Run | File | None = None,
        *,
        output: File | None = None,
        size: tuple[int, int] | None = None,
        samples: int | None = None,
        angles: tuple[float, float] | None = None,
        position: ArrayLike | None = None,
        target: ArrayLike | None = None,
        up: Literal["x", "y", "z"] | None = None,
        fov: float | None = None,
        cut: str | ArrayLike | None = None,
        colour: Literal["solid", "medium", "surface", "side", "charge", "time"] | None = None,
        hide: str | Sequence[str] = (),
        opacity: Mapping[str, float] | None = None,
        opaque: bool = False,
        background: Literal["dark", "white"] | None = None,
        event: int | Literal["all"] | None = None,
        range: tuple[float, float] | None = None,
        tracks: int | None = None,
        mark: str | Sequence[str] = (),
        lit: bool = False,
        photons: int | None = None,
        title: str | None = None,
        legend: bool = True,
    ) -> NDArray[np.uint8]:
        """Draws the detector, or an event of a run or of its file, as height x width x 3 bytes.

        The arguments are the options of `aktis render`. `size` is (width, height), `angles` is
        --from, and `output` is a PNG file to write as well.
        """
        request = _pictures.request_of(locals())
        shown = _pictures.shown_run(run, request.style)
        file = None if output is None else os.fspath(output)
        return call(lambda: self._held[0].render(request, *shown, file))

    def __reduce__(self) -> str:
        raise TypeError("a Detector cannot be pickled or copied; build another from its config")

    def __repr__(self) -> str:
        return f"<Detector on {self.backend}>"

    def _light(
        self, sources: Source | Sequence[Source] | None, events: int | None, seed: int | None
    ) -> ChangeBuilder:
        builder = ChangeBuilder(self._numbers, events, lasting=False)
        if sources is not None:
            single = isinstance(sources, Mapping | Photons | Steps)
            builder.assign("/sources", [sources] if single else sources)
            settings = self.config["run"]
            del settings["events"]  # it belongs to the config's own sources
            builder.assign("/run", settings)
        builder.assign_given({"/run/events": events})
        builder.seed(seed)
        return builder

    def _change(self, work: Callable[[], None]) -> None:
        def change() -> None:
            self._names = None
            work()

        call(change)

    def _index_names(self) -> IndexNames:
        if self._names is None:
            arrays, materials, solids = self._held[0].index_names()
            names = np.array([solids[solid] for solid in arrays["solid"].tolist()], np.str_)
            names.flags.writeable = False
            self._names = IndexNames(
                Channels(name=names, **arrays), tuple(materials), tuple(solids)
            )
        return self._names


def _unless_failed(result: Outcome) -> Outcome:
    if "failure" not in result.summary:
        return result
    error = LostLightError(result.summary["failure"])
    error.result = result
    raise error


def _held_map(light_map: LightMap) -> _core.Map:
    if not isinstance(light_map, LightMap):
        raise TypeError(f"expected a LightMap, not {light_map!r}; LightMap.load reads a file")
    return light_map._held


def _placements(detector: _core.Detector, item: str) -> dict[str, _arrays.Floats]:
    if not isinstance(item, str):
        raise TypeError(f"an item goes by its name, not by {item!r}")
    return detector.placements(item)


def _move(
    detector: _core.Detector,
    item: str,
    copy: ArrayLike | None,
    points: _arrays.Floats | None,
    matrices: _arrays.Floats | None,
    orthonormalize: bool,
) -> None:
    old = _placements(detector, item)
    count = len(old["position"])
    chosen = np.arange(count) if copy is None else copy
    copies = _arrays.indices("copy", chosen, count, f'copies of "{item}"').ravel()
    if len(np.unique(copies)) != len(copies):
        raise InputError("copy names one copy twice")
    points = old["position"][copies] if points is None else points
    matrices = old["rotation"][copies] if matrices is None else matrices
    for name, rows, allowed in ("position", points, ()), ("rotation", matrices, (1,)):
        if len(rows) not in (len(copies), *allowed):
            raise InputError(
                f'{name} needs a row for each of the {len(copies)} copies of "{item}" that move, '
                f"but has {len(rows)}; choose among them with copy="
            )
    detector.move(item, copies, points, _arrays.repeated(matrices, len(copies)), orthonormalize)
