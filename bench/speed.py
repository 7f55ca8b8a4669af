#!/usr/bin/python3
"""Every speed target in one run: cold builds, queries on the database of all cores, and two whole sweeps.
It takes two to five minutes, and wants an idle machine. Configure with PERFDB_TESTS=ON."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from build import build_targets
from query import query_targets
from sweep import sweep_targets
from targets import report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="published files, to judge the sweep's accuracy")
    parser.add_argument("--keep", type=Path, help="where to put the database of all cores afterwards")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "all")
        database = folder / "all.db"
        status = report(build_targets(folder))
        if arguments.keep:
            shutil.copyfile(database, arguments.keep)
        print(flush=True)
        status |= report(query_targets(database))
        print(flush=True)
        return status | report(sweep_targets(database, arguments.data))


if __name__ == "__main__":
    sys.exit(main())
