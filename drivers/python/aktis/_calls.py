"""The way into the compiled module, which takes one call at a time."""

from __future__ import annotations

import atexit
import inspect
import threading
import warnings
from collections.abc import Callable
from typing import TypeVar

from . import _core

Result = TypeVar("Result")

_LIST_OVERLAPS = "Detector.check lists all overlaps."
# What the package adds to a warning, by its code.
_ADVICE = {
    "daughter-protrudes": _LIST_OVERLAPS,
    "lost-photons": "Detector.check looks for the causes of lost light.",
    "more-overlaps": _LIST_OVERLAPS,
    "siblings-overlap": _LIST_OVERLAPS,
}


class AktisWarning(UserWarning):
    """Input was accepted with a repair or a doubt, or photons got lost."""

    __module__ = "aktis"

    code: str
    """Names the cause, as in "lost-photons"."""
    place: str
    """A file with a JSON pointer or a line; empty for the run as a whole."""

    def __init__(self, text: str = "", code: str = "", place: str = "") -> None:
        super().__init__(text)
        self.code, self.place = code, place


class _Gate:
    """Lets one call in at a time. The lock is Python's own, so that Ctrl-C ends a wait for it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holder: int | None = None
        self.closed = False
        self.discarded: list[_core.Detector] = []


_gate = _Gate()


def call(work: Callable[[], Result]) -> Result:
    """Returns work(), once other threads' calls have ended, and issues its warnings."""
    if _gate.holder == threading.get_ident():
        raise RuntimeError("Aktis cannot be called from a signal handler that interrupts it")
    with _gate.lock:
        if _gate.closed and threading.current_thread() is not threading.main_thread():
            raise SystemExit
        try:
            _gate.holder = threading.get_ident()
            _core.take_warnings()  # those of a call that failed
            result = work()
            found = _core.take_warnings()
        finally:
            _gate.holder = None
            _gate.discarded.clear()
    for text, code, place in found:
        advised = f"{text}\n  {_ADVICE[code]}" if code in _ADVICE else text
        warnings.warn(AktisWarning(advised, code, place), stacklevel=_level_of_user())
    return result


def _level_of_user() -> int:
    """The caller's `stacklevel` for the first frame outside this package."""
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("aktis._"):
        level, frame = level + 1, frame.f_back
    return level


def discard(held: list[_core.Detector]) -> None:
    """Frees the only reference to a detector: now, or else after the call that is under way."""
    _gate.discarded.append(held.pop())
    if _gate.closed or not _gate.lock.acquire(blocking=False):
        return
    try:
        _gate.discarded.clear()
    finally:
        _gate.lock.release()


@atexit.register
def _close() -> None:
    """Ends the calls of daemon threads, which Python would otherwise kill within C++."""
    _gate.closed = True
    _core.set_exiting(True)
    with _gate.lock:
        _core.set_exiting(False)


def backends() -> dict[str, list[str]]:
    """The backends of this build, fastest first, with the names of their devices."""
    return call(_core.backends)
