"""Check that each file in a compilation database also compiles as C++20, without making code."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def compiles(entry: dict[str, str]) -> bool:
    command = re.sub(r" -o \S+", " -fsyntax-only", entry["command"]) + " -std=c++20"
    return subprocess.run(command, shell=True, cwd=entry["directory"], check=False).returncode == 0


def main() -> int:
    entries = json.loads(Path(sys.argv[1]).read_text())
    entries = [entry for entry in entries if "/nanobind/src/" not in entry["file"]]
    with ThreadPoolExecutor(max_workers=2) as pool:
        results = list(pool.map(compiles, entries))
    print(f"{sum(results)} of {len(results)} files compile as C++20")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
