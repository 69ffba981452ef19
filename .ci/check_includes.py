"""Check that includes run one way between the folders, as docs/architecture.md describes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BELOW_DRIVERS = {"core", "geometry", "backends", "io"}
BELOW_FRONT_ENDS = BELOW_DRIVERS | {"drivers/geant4", "drivers/app"}

# What each layer may include, besides itself. A file belongs to the longest folder that holds it.
LAYERS: dict[str, set[str]] = {
    "core": set(),
    "geometry": {"core"},
    "backends": {"core", "geometry"},
    "io": {"core", "geometry"},
    "drivers/geant4": BELOW_DRIVERS,
    "drivers/app": BELOW_FRONT_ENDS,
    "drivers/parallel": BELOW_FRONT_ENDS,
    "drivers/cli": BELOW_FRONT_ENDS | {"drivers/parallel"},
    "drivers/library": BELOW_FRONT_ENDS,
    "drivers/python": BELOW_FRONT_ENDS,
    "drivers/geant4/offload": BELOW_FRONT_ENDS,
}


def layer_of(path: str) -> str | None:
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len, default=None)


def faults_in(path: str) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: its folder is not a layer in {Path(__file__).name}"
        return
    for included in re.findall(r'^#\s*include "(.+)"', (ROOT / path).read_text(), re.MULTILINE):
        in_project = (ROOT / included).exists() or included.startswith("..")
        if in_project and layer_of(included) not in LAYERS[layer] | {layer}:
            yield f"{path}: {layer} may not include {included}"


def main() -> int:
    folders = sorted({layer.split("/")[0] for layer in LAYERS})
    paths = [path for folder in folders for path in sorted((ROOT / folder).rglob("*.[ch]pp"))]
    faults = [fault for path in paths for fault in faults_in(path.relative_to(ROOT).as_posix())]
    print("\n".join(faults) or f"The includes of {len(paths)} files run one way.")
    return 1 if faults or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
