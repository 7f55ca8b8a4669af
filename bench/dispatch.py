#!/usr/bin/env python3
"""The dispatch suite's pool against OpenMP, at two threads on the same work. It needs PERFDB_TESTS=ON."""

import argparse
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Case = tuple[str, int]


def time_once(program: Path, runtime: str) -> dict[Case, float]:
    lines = subprocess.check_output([program, runtime], text=True).splitlines()
    return {(kernel, int(size)): float(time) for kernel, size, time in map(str.split, lines)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    subprocess.run(["cmake", "--build", arguments.build, "--target", "dispatch_openmp"], check=True,
                   stdout=subprocess.DEVNULL)
    program = arguments.build.resolve() / "tests" / "dispatch_openmp"

    pairs: dict[Case, list[tuple[float, float]]] = defaultdict(list)
    for _ in range(arguments.rounds):
        pool, openmp = time_once(program, "pool"), time_once(program, "openmp")
        for case, time in pool.items():
            pairs[case].append((time, openmp[case]))

    print("kernel          size    pool µs  OpenMP µs  ratio   over rounds   target: 1 or less")
    medians = []
    for (kernel, size), times in pairs.items():
        ratios = [ours / theirs for ours, theirs in times]
        medians.append(statistics.median(ratios))
        ours, theirs = (statistics.median(column) / 1000 for column in zip(*times))
        print(f"{kernel:<13}{size:>7}{ours:>11.2f}{theirs:>11.2f}{medians[-1]:>7.3f}"
              f"{min(ratios):>9.2f} to {max(ratios):.2f}  {'met' if medians[-1] <= 1 else 'MISSED'}")
    print(f"geometric mean {statistics.geometric_mean(medians):.2f}, worst {max(medians):.3f}")
    return 0 if max(medians) <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
