"""Faults in a detector."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _core
from ._calls import call
from ._config import ChangeBuilder, File


@dataclass(frozen=True)
class Finding:
    """One result of a check, with the fields of `aktis check --json`. It prints as there."""

    severity: Literal["fault", "note"]
    """A fault makes results wrong; a note may be intended."""
    kind: str
    """Such as "hole" or "overlap"."""
    where: str
    """The place in the config."""
    solids: list[str]
    position: list[float] | None
    """In the world, if it has one."""
    count: int
    """The number of copies or sources that it stands for."""
    message: str
    remedy: str
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def findings(listed: str, texts: list[str]) -> list[Finding]:
    pairs = zip(json.loads(listed), texts, strict=True)
    return [Finding(**fields, _text=text) for fields, text in pairs]


def check(
    config: File | Mapping[str, Any],
    changes: Mapping[str, Any] | None = None,
    *,
    folder: File | None = None,
) -> list[Finding]:
    """Looks for faults in a config's geometry and optics, as `aktis check` does. Faults come first.

    The arguments are those of Detector. It needs no device, and also takes what a Detector refuses,
    such as a mesh with holes.
    """
    builder = ChangeBuilder(itertools.count())
    file, text = builder.config(config, changes, folder)
    return findings(*call(lambda: _core.check(file, text, builder.changes)))
