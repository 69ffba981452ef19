"""Run clang-tidy on every C++ file of the project, parsed as C++20.

Usage: tidy.py BUILD...

Each file gets the flags of the first build that compiles it. Files that a build compiles as one
are checked as one, which takes less than half the time. They are concatenated and not included,
because the static analyser and some checks look only at the main file.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Unit:
    sources: list[Path]
    flags: list[str]

    def source_line(self, line: int) -> str:
        """FILE:LINE for a line of the concatenated sources."""
        for source in self.sources:
            length = source.read_text().count("\n")
            if line <= length:
                break
            line -= length
        return f"{source}:{line}"


def find_units(builds: list[str], unchecked: set[Path]) -> list[Unit]:
    """The builds' translation units. Their files are taken out of `unchecked`."""
    units = []
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            file = Path(entry["file"])
            sources = [file]
            if file.parent.name == "Unity":
                sources = [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text())]
            if sources := [source for source in sources if source in unchecked]:
                unchecked.difference_update(sources)
                words = shlex.split(entry["command"])
                units.append(Unit(sources, words[1 : words.index("-o")]))
    return units


def is_clean(unit: Unit) -> bool:
    # The concatenation seems to lie beside its sources, so that their .clang-tidy applies.
    name = str(unit.sources[0].with_suffix(".all.cpp"))
    with tempfile.TemporaryDirectory() as scratch:
        text, overlay = Path(scratch, "all.cpp"), Path(scratch, "overlay.json")
        text.write_text("".join(source.read_text() for source in unit.sources))
        roots = [{"type": "file", "name": name, "external-contents": str(text)}]
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": roots}))
        command = ["clang-tidy-22", "--quiet", f"--vfsoverlay={overlay}", name]
        done = subprocess.run(
            [*command, "--", *unit.flags, "-std=c++20"], capture_output=True, text=True, check=False
        )
    if done.returncode != 0:
        place = re.escape(name) + r":(\d+)"
        output = re.sub(place, lambda at: unit.source_line(int(at[1])), done.stdout + done.stderr)
        print(output, flush=True)
    return done.returncode == 0


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp"]
    files = {ROOT / name for name in subprocess.check_output(listing, cwd=ROOT, text=True).split()}
    unchecked = set(files)
    units = find_units(sys.argv[1:], unchecked)
    for file in sorted(unchecked):
        print(f"{file}: none of the builds compiles it")
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    with ThreadPoolExecutor(max_workers=os.cpu_count()) as pool:
        results = list(pool.map(is_clean, units))
    print(f"{sum(results)} of {len(units)} units are clean; they hold {len(files)} files.")
    return 0 if units and all(results) and not unchecked else 1


if __name__ == "__main__":
    sys.exit(main())
