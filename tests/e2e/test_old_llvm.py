"""The oldest LLVM that perfdb takes, beside the newest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import LLVM, ROOT

OLD_LLVM = Path("/usr/lib/llvm-19/bin")
N1 = ("--core", "neoverse-n1")


@pytest.mark.skipif(not OLD_LLVM.is_dir(), reason="llvm-19 is not installed")
def test_its_rows_are_true_and_stand_beside_newer_ones(perfdb, warm_cache, tmp_path):
    perfdb("build", *N1, "--llvm", OLD_LLVM)
    check = subprocess.run([sys.executable, ROOT / "bench" / "truth.py", perfdb.database], text=True,
                           env={**os.environ, "PERFDB_TEST_LLVM": str(OLD_LLVM)}, capture_output=True)
    assert check.returncode == 0, check.stdout + check.stderr
    assert len(perfdb.sql("SELECT 1 FROM timings WHERE status = 'ok'")) > 2000
    assert not perfdb.sql("SELECT 1 FROM timings WHERE bypass_latency NOTNULL")
    old = shutil.copyfile(perfdb.database, tmp_path / "19.db")

    perfdb("build", *N1, "--llvm", LLVM, "--cache", warm_cache)
    rows = perfdb.json("query", "fmla v3.4s, v4.4s, v5.4s", *N1)
    assert [(row["best"], row["source_version"].startswith("19."), row["latency"]) for row in rows] == [
        (True, False, 4), (False, True, 4)]
    assert rows[0]["latency_paths"] == rows[1]["latency_paths"] is not None

    perfdb("build", *N1, "--llvm", LLVM, "--cache", warm_cache, "--db", tmp_path / "new.db")
    changes = {(row["change"], row["subject"]) for row in perfdb.json("diff", old, tmp_path / "new.db")}
    assert {("added", "form"), ("changed", "row")} <= changes
