#!/usr/bin/python3
"""Runs every suite that can run here, and holds gemm against the FMA peak and OpenBLAS from the same run."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targets import PROGRAM, Target, report


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "run.json")
        started = time.monotonic()
        subprocess.run([PROGRAM, "measure", "--suite", "all", "--db", Path(folder, "perfdb.db"),
                        "--output", output], stdout=subprocess.DEVNULL, check=True)
        seconds = time.monotonic() - started
        result = json.loads(output.read_text())

    details = result["run"]["details"]
    suites = ", ".join(sorted({row["suite"] for row in result["kernels"]}))
    print(f"{details['cpu']}; {details['compiler']}; BLAS: {details['blas']}; suites: {suites}")
    gemm = [row for row in result["kernels"] if row["suite"] == "gemm"]

    def best(stage: str, metric: str) -> float:
        """On the fastest kind of core, which is measured first. NaN, which misses, when there is none."""
        return max((float(row["value"]) for row in gemm
                    if (row["core"], row["stage"], row["metric"]) == (gemm[0]["core"], stage, metric)),
                   default=float("nan"))

    return report([
        Target("FMA peak", best("", "rate"), "GFLOP/s"),
        Target("cblas_sgemm, 64x64", best("cblas_sgemm", "rate"), "GFLOP/s"),
        Target("best whole path, 64x64", best("whole", "rate"), "GFLOP/s"),
        Target("compute stage, share of the FMA peak", best("compute", "share_of_peak"), "%", at_least=85),
        Target("best whole path against cblas_sgemm", best("whole", "speed_vs_blas"), "x", at_least=1),
        Target("every suite, with defaults", seconds, "s", at_most=60),
    ])


if __name__ == "__main__":
    sys.exit(main())
