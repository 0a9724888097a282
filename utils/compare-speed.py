# SPDX-License-Identifier: GPL-2.0-only
"""Compare the CPU time of two builds of mrc-sim, on a machine whose speed varies.

    python3 utils/compare-speed.py OLD/build/mrc-sim build/mrc-sim --hosts=1024 --planes=1

Both run at once on one core. They then take turns every few milliseconds, and whatever slows the
machine slows both. For runs of a second or more, the ratio repeats within a percent or two.
"""

from __future__ import annotations

import argparse
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bench


def run(mrc_sim: Path, flags: list[str]) -> bench.Cost:
    with tempfile.TemporaryDirectory() as scratch:
        return bench.measure([str(mrc_sim), *flags, f"--out={scratch}/out"], Path.cwd())[0]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Any other flags go to mrc-sim.",
        allow_abbrev=False,
    )
    parser.add_argument("old", type=bench.existing, help="the mrc-sim to compare with")
    parser.add_argument("new", type=bench.existing, help="the mrc-sim to judge")
    parser.add_argument("--repeat", type=int, choices=range(1, 100), default=5, metavar="N")
    args, flags = parser.parse_known_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with ThreadPoolExecutor(2) as threads:
        pairs = [
            list(threads.map(run, (args.old, args.new), (flags, flags))) for _ in range(args.repeat)
        ]
    for name, costs in zip(("old", "new"), zip(*pairs, strict=True), strict=True):
        cost = bench.median(list(costs))
        print(f"{name}: {cost.seconds:.3g} CPU s, {cost.mebibytes:.0f} MiB")
    ratios = [new.seconds / old.seconds for old, new in pairs]
    print(f"new/old: {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})")


if __name__ == "__main__":
    main()
