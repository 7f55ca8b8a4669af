#!/usr/bin/python3
"""Time and memory of each reader at a usual size and at ten times that. Linear growth gives 10 at most.

    bench/growth.py DATABASE [SHAPE...]

DATABASE needs neoverse-n1, sifive-x280 and znver3. Time is CPU time beyond that of the smallest input.
"""

import argparse
import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from targets import PROGRAM, Target, report

# Shorter times are mostly noise.
SHORTEST_SECONDS = 0.05
Form = tuple[str, str]
Writer = Callable[[Iterator[Form], int], str]


@dataclass(frozen=True)
class Shape:
    write: Writer
    usual: int
    core: str = "neoverse-n1"
    status: int = 0


def rows(head: str, row: Callable[[int, str, str], str], tail: str = "") -> Writer:
    """`row` gets its number, an opcode of the core, and that opcode's line."""
    return lambda forms, count: head + "".join(row(i, *next(forms)) for i in range(count)) + tail


def result_file(forms: Iterator[Form], count: int) -> str:
    run = {"id": "run-1", "time": 1, "perfdb_version": "0", "method": "made up", "details": {}}
    paths = [{"from": end, "to": 0, "min": 1, "max": 2} for end in (1, 2)]
    instructions = [{"isa": "aarch64", "core": "neoverse-n1", "opcode": next(forms)[0], "variant": f"v{i}",
                     "status": "ok", "latency": 2 + i / 1e6, "latency_paths": paths} for i in range(count)]
    return json.dumps({"format": "perfdb-result", "version": 1, "run": run, "instructions": instructions,
                       "kernels": []})


def page_of(row: Callable[[int, str, str], str], tail: str = "") -> Writer:
    head = ("<title>RVV benchmark sifive-x280</title><button onclick=\"show('a')\">vl=VLMAX</button>"
            '<table id="a"><tr><th>instruction</th>' + "".join(f"<th>e32m{n}</th>" for n in (1, 2, 4, 8)))
    return rows(head, row, tail + "</table>")


def cells(label: str) -> str:
    return f"<tr><td>{label}</td>{'<td>2.0</td>' * 4}</tr>\n"


WINIC_PAIR = "  - {sourceOperand: '1', targetOperand: '0', latencyMin: 2, latencyMax: 2}\n"
MANY_SOURCES = rows("kind,source,opcode,latency\n", lambda i, name, _: f"measured,my{i // 500},{name},1\n")
SHAPES = {
    "CSV": Shape(rows("asm,latency\n", lambda i, _, line: f'"{line}",{1 + i % 7}\n'), 10000),
    "CSV, one form repeated": Shape(rows("opcode,latency\n", lambda i, *_: f"ADDXri,{i + 1}\n"), 10000),
    "CSV, no row known": Shape(rows("asm,latency\nret,1\n", lambda i, *_: f"frob{i} x0,1\n"), 10000),
    "CSV, many cores": Shape(rows("core,opcode,latency\n", lambda i, name, _: f"my{i // 200},{name},1\n"),
                             10000),
    "CSV, many sources": Shape(MANY_SOURCES, 25000),
    "database, many sources": Shape(MANY_SOURCES, 45000),
    "insn-bench": Shape(rows("| instruction | latency | throughput |\n",
                             lambda i, *_: f"| {('add', 'fmla.s', 'mul')[i % 3]} (vec) | {i + 1} | 2 |\n"),
                        2000),
    "uops.info": Shape(rows("instruction,family,latency,throughput,uops,ports\n", lambda i, _, line: (
        f'"{line.split()[0].upper()} (YMM, YMM, M256)",AVX,[1;{i + 2}],0.5,1,1*p01\n')), 14000, "znver3"),
    "InstLatx64": Shape(rows("", lambda i, _, line: (
        f"Inst {i} AVX : {line.split()[0].upper()} xmm1, xmm2 L: 1ns= 3c T: 1ns= 1c\n")), 7000, "znver3"),
    "rvv-bench": Shape(page_of(lambda i, _, line: cells(line)), 10000, "sifive-x280"),
    "rvv-bench, deep rows": Shape(page_of(lambda *_: cells(
        "vadd.vv v8,v16,v24<p>" + "".join(f"<b id={n}>" for n in range(120)) + "<p> " * 120)), 20,
        "sifive-x280"),
    "WINIC": Shape(rows("", lambda i, name, _: (
        f"- llvmName: {name}\n  throughput: 1\n  operandLatencies:\n{WINIC_PAIR * 3}")), 5000),
    "WINIC, one huge row": Shape(rows("- llvmName: ADDXri\n  operandLatencies:\n",
                                      lambda *_: WINIC_PAIR.replace("Min: 2", "Min: 0")), 15000),
    "llvm-exegesis": Shape(rows("", lambda i, name, _: (
        f"---\nmode: latency\nkey: {{instructions: [{name} X0]}}\ncpu_name: neoverse-n1\n"
        "llvm_triple: aarch64\nmeasurements: [{key: latency, value: 2}]\n")), 10000),
    "llvm-exegesis, one huge row": Shape(rows(
        "mode: uops\nkey: {instructions: [ADDXri]}\ncpu_name: neoverse-n1\nllvm_triple: aarch64\n"
        "measurements:\n", lambda i, *_: f"- {{key: port{i}, value: 1}}\n"), 10000),
    "applecpu": Shape(rows("", lambda i, _, line: (
        f'<pre class="nolabel">{i} <a href="measurements/{i}.html">2</a> <a href="">1</a> 1</pre>\f'
        f"Code:</p><pre>{line}</pre><h2>Test 2: Latency 1->2</h2><p>Result (cycles): 2</p>\f")), 3000),
    "result file": Shape(result_file, 5000),
    "terms": Shape(rows("", lambda i, name, line: f"{line if i % 2 else name}\n"), 10000),
    "terms, none known": Shape(rows("", lambda i, *_: f"frob{i} x0\n"), 10000, status=1),
}


def write_site(text: str, folder: Path) -> None:
    """Index rows and their pages take turns, parted by form feeds."""
    parts = text.split("\f")
    (folder / "measurements").mkdir(parents=True)
    (folder / "firestorm-int.html").write_text("\n".join(parts[0::2]))
    for number, page in enumerate(parts[1::2]):
        (folder / "measurements" / f"{number}.html").write_text(page)


def measure(name: str, count: int, database: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    shape = SHAPES[name]
    with closing(sqlite3.connect(database)) as connection:
        forms = connection.execute("SELECT opcode, asm FROM timings WHERE core = ? AND status = 'ok'"
                                   " ORDER BY opcode NOT GLOB 'VADD*'", [shape.core]).fetchall()
    text = shape.write(itertools.cycle(forms), count)
    with tempfile.TemporaryDirectory() as scratch:
        path, usage, copy = (Path(scratch, file) for file in ("input", "usage", "copy.db"))
        is_query = name.startswith("terms")
        if name == "applecpu":
            write_site(text, path)
        else:
            path.write_text(text)
        shutil.copyfile(database, copy)
        if name.startswith("database"):
            # Both get the rows, since replacing a source costs more than adding it.
            subprocess.run([PROGRAM, "import", path, f"--core={shape.core}", f"--db={copy}"], check=True,
                           capture_output=True)
            shutil.copyfile(copy, path)
        # A child's peak starts from its parent's, so a small parent takes the figures.
        done = subprocess.run(
            ["/usr/bin/time", "-qf", "%U %S %M", "-o", str(usage), str(PROGRAM),
             *(["query", "-"] if is_query else ["import", str(path)]), f"--core={shape.core}", "--json",
             f"--db={copy}"],
            input=text if is_query else "", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if done.returncode != shape.status and count > 1:
            sys.exit(f"{name}: {done.stderr[-500:]}")
        user, system, kibibytes = map(float, usage.read_text().split())
    return user + system, kibibytes * 1024 / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", type=Path)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="; ".join(SHAPES))
    options = parser.parse_args()
    targets = []
    for name in options.shapes or SHAPES:
        count = SHAPES[name].usual
        least, usual, large = (measure(name, size, options.database) for size in (1, count, 10 * count))
        print(f"{name:28} {count:6} rows: {usual[0]:5.2f} s {usual[1]:4.0f} MB;"
              f" ten times: {large[0]:5.2f} s {large[1]:4.0f} MB", flush=True)
        growth = (large[0] - least[0]) / max(usual[0] - least[0], SHORTEST_SECONDS)
        targets += [Target(f"{name}: time", growth, "x", at_most=15),
                    Target(f"{name}: memory", large[1] / usual[1], "x", at_most=10)]
    print()
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
