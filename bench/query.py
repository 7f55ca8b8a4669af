#!/usr/bin/python3
"""Query speed on a full database, against the sqlite3 shell. Configure with PERFDB_TESTS=ON."""

import argparse
import itertools
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from targets import PROGRAM, ROOT, Target, report

LIBRARY_TIMER = PROGRAM.parent / "tests" / "bench_lookup"
TERM_COUNT = 10_000
RUNS = 5
ROUNDS = 41
NO_MATCH = 1
# On this core an opcode has about 19 rows, one for each vector type and mask.
VECTOR_CORE = "sifive-x280"
CORES = ("neoverse-n1", "znver4", VECTOR_CORE)
FIELDS = ("core, isa, opcode, variant, asm, status, reason, kind, source, source_version, source_id, model,"
          " borrowed, latency, latency_paths, rthroughput, spread, uops, ports, memory, best")
Command = list[str | Path]


def seconds(command: Command, terms: bytes = b"", may_miss: bool = False) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, input=terms, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          check=False)
    elapsed = time.perf_counter() - start
    if done.returncode not in (0, NO_MATCH if may_miss else 0):
        sys.exit(done.stderr.decode())
    return elapsed


def child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def against_shell(database: Path, opcode: str, core: str | None, form: str, rounds: int) -> Target:
    """The two take turns, so that a change in the machine's load meets both."""
    ours: Command = [PROGRAM, "query", "--db", database, "--format", form, opcode]
    statement = f"SELECT {FIELDS} FROM timings WHERE opcode = '{opcode}'"
    if core:
        ours += ["--core", core]
        statement += f" AND core = '{core}'"
    shell: Command = ["sqlite3", "-init", os.devnull, "-readonly", f"-{form}", database, statement]
    pairs = [(seconds(ours), seconds(shell)) for _ in range(rounds)]
    our_time, shell_time = (statistics.median(column) * 1000 for column in zip(*pairs))
    what = f"{opcode} on {core or 'every core'}, {form}: {our_time:.1f} ms against {shell_time:.1f}"
    return Target(what, our_time / shell_time, "x shell", at_most=1)


def draw_terms(database: Path, core: str, column: str) -> bytes:
    """The core's opcodes or lines, shuffled, and repeated if too few. A miss is left out."""
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        terms = [term for term, in connection.execute(
            f"SELECT DISTINCT {column} FROM timings WHERE core = ? AND source = 'llvm-mca' AND status = 'ok'"
            " ORDER BY 1", (core,))]
    answer = subprocess.run([PROGRAM, "query", "--db", database, "--core", core, "--json", "-"], check=False,
                            input="\n".join(terms).encode(), capture_output=True)
    terms = sorted({row["term"] for row in json.loads(answer.stdout)})
    random.Random(1).shuffle(terms)
    return "".join(f"{term}\n" for term in itertools.islice(itertools.cycle(terms), TERM_COUNT)).encode()


def many_terms(database: Path, core: str) -> list[Target]:
    targets = []
    for column, kind in (("opcode", "opcodes"), ("asm", "lines")):
        terms = draw_terms(database, core, column)
        # A vsetvli holds for the lines after it, and some of those are illegal at its type.
        may_miss = core == VECTOR_CORE and column == "asm"
        for form in ("table", "json", "csv"):
            command: Command = [PROGRAM, "query", "--db", database, "--core", core, "--format", form, "-"]
            cpu = child_cpu_seconds()
            median = statistics.median(seconds(command, terms, may_miss) for _ in range(RUNS))
            cpu = (child_cpu_seconds() - cpu) / RUNS
            what = f"{TERM_COUNT:,} {kind} on {core}, {form} ({cpu:.2f} s of CPU)"
            targets.append(Target(what, median, "s", at_most=0.2))
        if core == VECTOR_CORE:
            continue
        timed = subprocess.check_output([LIBRARY_TIMER, database, core], input=terms)
        first, later = map(float, timed.split())
        targets.append(Target(f"library, {kind} on {core}, first pass", first, "µs", at_most=20))
        targets.append(Target(f"library, {kind} on {core}, later", later, "µs", at_most=20))
    return targets


def query_targets(database: Path, rounds: int = ROUNDS) -> list[Target]:
    database = database.resolve()
    targets = [against_shell(database, opcode, core, form, rounds)
               for opcode, core in (("FADDv4f32", "neoverse-n1"), ("FADDv4f32", None), ("VADDPSYrr", None))
               for form in ("table", "json")]
    for core in CORES:
        targets += many_terms(database, core)
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, default=ROOT / "dist" / "perfdb.db")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    return report(query_targets(arguments.db, arguments.rounds))


if __name__ == "__main__":
    sys.exit(main())
