#!/usr/bin/python3
"""The size of a release, and the speed of a search on its site.

    make -f Makefile.data release && /usr/bin/python3 bench/release.py [DIST]
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from browser import chromium
from targets import PROGRAM, ROOT, Target, report

TERMS = ["v", "add", "FADDv4f32", "vfmacc.vv", "fmla v3.4s, v7.4s, v9.4s", "vaddps ymm0, ymm1, ymm2",
         "movq 8(%rsp), %rax", "ldr x0, [x1, #8]", "no such thing"]
FIRST_PAGE = ["index.html", *(f"perfdb-files/{name}" for name in
                              ("style.css", "page.js", "overview.js", "contents.js"))]
ROUNDS = 5
SAMPLED_LINES = 300


def sizes(dist: Path) -> list[Target]:
    listing = subprocess.run([PROGRAM, "cores", "--json", "--db", dist / "perfdb.db"], check=True,
                             capture_output=True)
    cores = sum(core["in_database"] for core in json.loads(listing.stdout))
    return [Target("cores in the release", cores, "", at_least=200),
            Target("perfdb.db", (dist / "perfdb.db").stat().st_size / 1e6, "MB", at_most=30),
            Target("perfdb.db.zst", (dist / "perfdb.db.zst").stat().st_size / 1e6, "MB", at_most=5)]


def sample_lines(database: Path) -> list[tuple[str, str]]:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        lines = list(connection.execute(
            "SELECT DISTINCT opcode, asm FROM forms WHERE id IN (SELECT form FROM catalogue) ORDER BY 1"))
    return lines[::len(lines) // SAMPLED_LINES]


def site_figures(database: Path, folder: Path) -> list[Target]:
    start = time.monotonic()
    subprocess.run([PROGRAM, "export", "--format", "html", "--output", folder, "--db", database], check=True)
    seconds = time.monotonic() - start
    url = (folder / "index.html").as_uri()
    with chromium() as page:
        first = []
        for term in TERMS[:ROUNDS]:
            page.open(url)
            first.append(page.search(term))
        rounds = [[page.search(term) for term in TERMS] for _ in range(ROUNDS)]
        places = []
        for opcode, line in sample_lines(database):
            page.search(line)
            hits = page.texts(".hits strong")[:5]
            places.append(hits.index(opcode) if opcode in hits else 5)
    medians = [statistics.median(times) for times in zip(*rounds)]
    return [Target("export", seconds, "s"),
            Target("whole site", sum(path.stat().st_size for path in folder.rglob("*.*")) / 1e6, "MB"),
            Target("first page", sum((folder / name).stat().st_size for name in FIRST_PAGE) / 1e3, "kB"),
            Target("search, the slowest term", max(medians), "ms", at_most=100),
            Target("search, the median term", statistics.median(medians), "ms", at_most=100),
            Target("first search, with loading the index", statistics.median(first), "ms", at_most=100),
            Target("lines whose opcode is the first hit", 100 * places.count(0) / len(places), "%"),
            Target("lines whose opcode is in the first five", 100 - 100 * places.count(5) / len(places), "%")]


def main() -> int:
    dist = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"
    with tempfile.TemporaryDirectory() as folder:
        return report(sizes(dist) + site_figures(dist / "perfdb.db", Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
