#!/usr/bin/python3
"""The dispatch suite's pool against OpenMP, at two threads on the same work. It needs PERFDB_TESTS=ON."""

import statistics
import subprocess
import sys
from collections import defaultdict

from targets import PROGRAM, Target, report

ROUNDS = 15
PEER = PROGRAM.parent / "tests" / "dispatch_openmp"


def time_once(runtime: str) -> dict[str, float]:
    lines = subprocess.check_output([PEER, runtime], text=True).splitlines()
    return {f"{kernel} {size}": float(time) / 1000 for kernel, size, time in map(str.split, lines)}


def main() -> int:
    subprocess.run(["cmake", "--build", PROGRAM.parent, "--target", PEER.name], check=True,
                   stdout=subprocess.DEVNULL)
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for _ in range(ROUNDS):
        pool, openmp = time_once("pool"), time_once("openmp")
        for case, time in pool.items():
            pairs[case].append((time, openmp[case]))

    targets = []
    for case, times in pairs.items():
        ratios = [ours / theirs for ours, theirs in times]
        ours, theirs = map(statistics.median, zip(*times))
        targets.append(Target(f"{case}: pool {ours:.2f} µs over OpenMP {theirs:.2f} µs"
                              f" (rounds {min(ratios):.2f} to {max(ratios):.2f})",
                              statistics.median(ratios), "x", at_most=1))
    overall = statistics.geometric_mean(target.value for target in targets)
    return report([*targets, Target("geometric mean", overall, "x", at_most=1)])


if __name__ == "__main__":
    sys.exit(main())
