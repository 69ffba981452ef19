"""Scans the example's water tank: the clarity of its water, and the place of one of its PMTs."""

from pathlib import Path

import aktis
import numpy as np


def main() -> None:
    detector = aktis.Detector(Path(__file__).parents[1] / "water_tank/config.json")
    run = detector.run()
    print(f"{len(run.hits):,} hits on {len(run.channels)} channels, on {detector.backend}")
    print(f"digest {run.digest}")

    flash = {"type": "point", "photons": 50_000, "wavelength": 400}
    print("\nabsorption length, m    hits    median time, ns")
    for length in 2, 5, 20, 100:
        detector.set("/materials/water/absorption_length", 1000 * length)
        hits = detector.run(flash).hits
        print(f"{length:20} {len(hits):7,} {np.median(hits.time):18.2f}")

    start = detector.placements("pmt").position[96]
    print("\ndistance of PMT 96, mm    its hits")
    for share in 1.0, 0.5, 0.25:
        detector.move("pmt", share * start, copy=96)
        counts = detector.run(flash, save=[]).counts
        print(f"{share * np.linalg.norm(start):22.0f} {counts[96]:11,}")


if __name__ == "__main__":
    main()
