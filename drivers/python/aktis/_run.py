"""What a run gives."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._tables import AnyTable, Channels, Hits, Photoelectrons, Process, Signals, States, group


class IndexNames(NamedTuple):
    """What the indices in a run's rows stand for."""

    channels: Channels
    materials: tuple[str, ...]
    solids: tuple[str, ...]


class Run:
    """The results of Detector.run. They outlive the detector, and print as the summary.

    A table that was not saved raises AttributeError.
    """

    summary: dict[str, Any]
    """As `aktis run --json` prints it."""
    channels: Channels
    """The channels, as they lay during the run."""
    counts: NDArray[np.uint64]
    """The number of hits on each channel, over all events, whether or not they were saved."""
    materials: tuple[str, ...]
    """A column `material` holds indices of these names."""
    solids: tuple[str, ...]
    """A column `solid` holds indices of these names."""

    def __init__(
        self, arrays: dict[str, NDArray[Any]], summary: str, text: str, names: IndexNames
    ) -> None:
        self.summary = json.loads(summary)
        self.channels, self.materials, self.solids = names
        self.counts = arrays["channels/hits"]
        self._arrays = arrays
        self._text = text

    @property
    def digest(self) -> str:
        """A hash of every photon's final state, the same on every backend."""
        return str(self.summary["digest"])

    @property
    def seed(self) -> int:
        """Given to Detector.run with the same other arguments, it repeats this run."""
        return int(self.summary["seed"])

    @property
    def hits(self) -> Hits:
        """The detected photons."""
        return self._table(Hits, "hits", "hits")

    @property
    def initial(self) -> States:
        """Each photon as it was emitted."""
        return self._table(States, "initial", "photons")

    @property
    def final(self) -> States:
        """Each photon at its fate."""
        return self._table(States, "final", "photons")

    @property
    def tracks(self) -> States:
        """For one photon after another, its emission and the end of each of its steps."""
        return self._table(States, "tracks", "tracks")

    @property
    def photoelectrons(self) -> Photoelectrons:
        """The photoelectrons and dark counts of a detector with a readout."""
        return self._table(Photoelectrons, "photoelectrons", "photoelectrons")

    @property
    def signals(self) -> Signals:
        """What each channel saw in each event, in a detector with a readout."""
        return self._table(Signals, "signals", "signals")

    def _table(self, kind: type[AnyTable], name: str, word: str) -> AnyTable:
        columns = group(self._arrays, name)
        if columns:
            return kind(**columns)
        lacks_readout = kind in (Photoelectrons, Signals) and "readout" not in self.summary
        remedy = (
            'give the config a "readout"'
            if lacks_readout
            else f'run with save=["{word}"], and without output='
        )
        raise AttributeError(f'this run has no "{word}" in memory; {remedy}')

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        photons, hits = self.summary["photons"], self.summary["fates"]["detected"]
        return f"<Run: photons {photons:,}, hits {hits:,}, digest {self.digest}>"


@dataclass(frozen=True, eq=False)
class Trace:
    """One photon's history, from Detector.trace. It prints as a table of the steps."""

    states: States
    """The photon at its emission, and after each step: its rows of a run's `tracks`."""
    secondaries: int
    """How many secondary photons came of it. Their steps are not among the states."""
    materials: tuple[str, ...] = field(repr=False)
    """The column `material` holds indices of these names."""
    solids: tuple[str, ...] = field(repr=False)
    """The column `solid` holds indices of these names."""
    _text: str = field(repr=False)

    @property
    def fate(self) -> Process:
        """What ended the photon."""
        return Process(int(self.states.process[-1]))

    def __str__(self) -> str:
        return self._text.rstrip()
