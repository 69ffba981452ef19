"""Runs every benchmark on every backend that has a device, and writes JSON and a plot."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

PHOTONS = {"serial": "5e4", "openmp": "1e6"}
GPU_PHOTONS = "2e7"
# Every part can be timed on these scenes; Embree lacks some of the others' shapes.
SIMPLE_SCENES = ["glass_torus", "pmt_sphere", "scintillator_ball", "meshed_torus"]
DETECTOR_SCENES = ["fibre_shrouds", "optical_modules", "wire_modules"]


def backends(programs: Path) -> list[str]:
    """Fastest first."""
    info = json.loads(subprocess.check_output([programs / "aktis", "info", "--json"]))
    return [backend["name"] for backend in info["backends"] if backend["devices"]]


def bench(programs: Path, report: Path, options: list[str]) -> Path:
    print(f"Making {report}", flush=True)
    report.write_bytes(subprocess.check_output([programs / "aktis-bench", "--json", *options]))
    return report


def run_all(programs: Path, folder: Path, configs: list[str], repeats: str, embree: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = backends(programs)
    reports = []
    for name in names:
        extras = ["launches", "listed", "random"]
        if name == names[0] and name != "serial":  # one core would take many minutes
            extras.append("flat")
        if name == "serial" and embree:
            extras.append("embree")
        options = ["--backend", name, "--photons", PHOTONS.get(name, GPU_PHOTONS)]
        options += ["--repeats", repeats]
        if not configs:
            bench(programs, folder / f"{name}_detectors.json", options + DETECTOR_SCENES)
        options += ["--with", ",".join(extras), *(configs or SIMPLE_SCENES)]
        reports.append(bench(programs, folder / f"{name}.json", options))
    bench(programs, folder / "scaling.json", ["--scaling", "3", "--repeats", repeats])
    plot = Path(__file__).with_name("plot.py")
    subprocess.run([sys.executable, plot, *reports, "-o", folder / "launches.svg"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of aktis and aktis-bench")
    parser.add_argument("folder", type=Path, help="for the results")
    parser.add_argument("configs", nargs="*", help="default: the scenes of perf/scenes")
    parser.add_argument("--repeats", default="3")
    parser.add_argument("--embree", action="store_true", help="needs AKTIS_ENABLE_EMBREE")
    given = parser.parse_args()
    try:
        run_all(given.programs.resolve(), given.folder, given.configs, given.repeats, given.embree)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
