"""The fuzz targets on their seeds, among which is every input that once broke a reader."""

import subprocess

import pytest
from conftest import PROGRAM, ROOT

SEEDS = ROOT / "tests" / "fuzz" / "seeds"


@pytest.mark.parametrize("reader", sorted(folder.name for folder in SEEDS.iterdir()))
def test_a_reader_keeps_its_promises(built, tmp_path, reader):
    seeds = sorted((SEEDS / reader).iterdir())
    options = [f"--reader={reader}", f"--db={built.database}", f"--scratch={tmp_path}"]
    done = subprocess.run([PROGRAM.parent / "fuzz", *options, *seeds], capture_output=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, b"%d\n" % len(seeds)), done.stderr.decode(errors="replace")
