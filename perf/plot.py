"""Plots rate against photons per launch, from the JSON of `aktis-bench --with launches`."""

import argparse
import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def short_name(scene: str) -> str:
    """A file called config.json goes by its folder."""
    path = Path(scene)
    return path.parent.name or path.stem if path.stem == "config" else path.stem


def plot(reports: list[dict[str, Any]], picture: Path) -> None:
    """One panel for each scene, and one line for each report."""
    curves: dict[str, list[tuple[int, list[dict[str, Any]]]]] = {}
    for index, report in enumerate(reports):
        for scene in report["scenes"]:
            if "launches" in scene:
                curves.setdefault(scene["name"], []).append((index, scene["launches"]))
    if not curves:
        raise ValueError("no report was made with `--with launches`")

    figure = Figure(figsize=(max(7, 3.5 * len(curves)), 4.2), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    lines = {}
    for panel, (name, scene_curves) in zip(panels, curves.items(), strict=True):
        for index, launches in scene_curves:
            photons = [launch["photons"] for launch in launches]
            rates = [launch["delivered_photons_per_second"] for launch in launches]
            least, median, most = (
                [rate[key] for rate in rates] for key in ("min", "median", "max")
            )
            label = f"{reports[index]['backend']} on {reports[index]['device']}"
            (lines[label],) = panel.loglog(photons, median, "o-", color=f"C{index}")
            panel.fill_between(photons, least, most, color=f"C{index}", alpha=0.2)
        panel.set(title=short_name(name), xlabel="photons per launch")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("photons a second, with hits delivered")
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=2)
    figure.savefig(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="one JSON file for each backend")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a PNG, SVG or PDF file")
    arguments = parser.parse_args()
    try:
        plot([json.loads(path.read_text()) for path in arguments.reports], arguments.output)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
