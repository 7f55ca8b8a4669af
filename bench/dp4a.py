#!/usr/bin/python3
"""The CPU's packed dp4a product against the read bandwidth for the same bytes, measured by turns."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict

from targets import PROGRAM, Target, report

RUNS = 7
NO_GPUS = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}

Figures = dict[tuple[str, str], list[float]]


def measure() -> dict[str, Figures]:
    """Each run's figures by stage and metric, for each core and back end."""
    backends: dict[str, Figures] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, **NO_GPUS, "PERFDB_DB": f"{folder}/bench.db"}
        for _ in range(RUNS):
            subprocess.run([PROGRAM, "measure", "--suite", "dp4a"], env=environment, check=True,
                           capture_output=True)
        rows = json.loads(subprocess.check_output([PROGRAM, "kernels", "--json"], env=environment))
    for row in rows:
        name = f"{row['core']} {row['parameters']['backend']}"
        backends[name][row["stage"], row["metric"]].append(row["value"])
    return backends


def main() -> int:
    targets = []
    for name, figures in measure().items():
        if shares := figures["packed", "share_of_read"]:
            targets += [
                Target(f"{name}: reading alone", statistics.median(figures["read", "bandwidth"]), "GB/s"),
                Target(f"{name}: product", statistics.median(figures["packed", "bandwidth"]), "GB/s"),
                Target(f"{name}: share of the read bandwidth ({min(shares):.0f} to {max(shares):.0f})",
                       statistics.median(shares), "%", at_least=70)]
    if not targets:
        sys.exit("this CPU has no packed dot product")
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
