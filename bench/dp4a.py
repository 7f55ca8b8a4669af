#!/usr/bin/env python3
"""The CPU's packed dp4a product against the read bandwidth for the same bytes, measured by turns."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TARGET = 70.0
NO_GPUS = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent", "CUDA_VISIBLE_DEVICES": ""}

Figures = dict[tuple[str, str], list[float]]


def measure(program: Path, runs: int) -> dict[str, Figures]:
    """Each run's figures by stage and metric, for each core and back end."""
    backends: dict[str, Figures] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, **NO_GPUS, "PERFDB_DB": f"{folder}/bench.db"}
        for _ in range(runs):
            subprocess.run([program, "measure", "--suite", "dp4a"], env=environment, check=True,
                           capture_output=True)
        rows = json.loads(subprocess.check_output([program, "kernels", "--json"], env=environment))
    for row in rows:
        name = f"{row['core']} {row['parameters']['backend']}"
        backends[name][row["stage"], row["metric"]].append(row["value"])
    return backends


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    verdicts = []
    for name, figures in measure(arguments.build.resolve() / "perfdb", arguments.runs).items():
        shares = figures["packed", "share_of_read"]
        if not shares:
            continue
        share = statistics.median(shares)
        verdicts.append(share >= TARGET)
        print(f"{name}: {statistics.median(figures['packed', 'bandwidth']):.1f} GB/s,"
              f" reading alone {statistics.median(figures['read', 'bandwidth']):.1f} GB/s:"
              f" {share:.0f}% ({min(shares):.0f} to {max(shares):.0f} in {len(shares)} runs);"
              f" target {TARGET:.0f}%: {'met' if verdicts[-1] else 'MISSED'}")
    if not verdicts:
        print("this CPU has no packed dot product")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
