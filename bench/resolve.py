#!/usr/bin/python3
"""How many lines of libc and libm resolve, and how many of those get llvm-mca's own figures.

Each library is disassembled by GNU objdump and by llvm-objdump, on x86 in both syntaxes, and annotated. The
truth for an address is llvm-mca's answer to llvm-objdump's line at that address.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from targets import PROGRAM, Target, report

CORES = {"aarch64": "neoverse-v2", "riscv64": "sifive-x280", "x86_64": "icelake-server"}
# llvm-mca drops the lines that a core lacks, so each is followed by one that no library has.
MARKERS = {"aarch64": "movk x9, #12345, lsl #48", "riscv64": "lui t6, 12345", "x86_64": "movb $123, %r15b"}
ADDRESSED = re.compile(r"^ *([0-9a-f]+):\s+(.*)$")
MCA_ROW = re.compile(r"^ (\d+) +(\d+) +([\d.]+) ")

Figures = tuple[float, float, float]
Truth = dict[tuple[int, bool], Figures | None]


@dataclass
class Tally:
    lines: int = 0
    unresolved: Counter[str] = field(default_factory=Counter)
    different: Counter[str] = field(default_factory=Counter)


def output_of(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def assemblable_lines(llvm: Path, isa: str, library: Path) -> dict[int, str]:
    """llvm-objdump's line at each address, with a symbol in place of a target's address."""
    lines = {}
    for row in output_of(llvm / "llvm-objdump", "-d", "--no-show-raw-insn", library).splitlines():
        if match := ADDRESSED.match(row):
            text = match[2].split("//" if isa == "aarch64" else "#")[0].strip()
            text = re.sub(r"\b0x[0-9a-f]+ <.*>$", "target", text)
            lines[int(match[1], 16)] = re.sub(r" <.*>$", "", text)
    return lines


def ask_llvm_mca(llvm: Path, isa: str, core: str, lines: list[str]) -> dict[str, Figures]:
    marker = MARKERS[isa]
    text = output_of(
        llvm / "llvm-mca", f"--mtriple={isa}", f"--mcpu={core}", "--instruction-tables",
        "--resource-pressure=false", "--skip-unsupported-instructions=any",
        stdin="".join(f"{line}\n{marker}\n" for line in lines))
    figures = {}
    index = 0
    for row in text.splitlines():
        if match := MCA_ROW.match(row):
            if " ".join(row.split()).endswith(marker):
                index += 1
            else:
                figures[lines[index]] = (float(match[1]), float(match[2]), float(match[3]))
    if index != len(lines):
        raise RuntimeError(f"llvm-mca printed {index} markers for {len(lines)} lines")
    return figures


def truth_by_address(llvm: Path, isa: str, core: str, library: Path) -> Truth:
    """Keyed also by whether the line is a bare prefix, which llvm-objdump prints on a line of its own."""
    printed = assemblable_lines(llvm, isa, library)
    lines = {(address, text == "lock"): text for address, text in printed.items()}
    for address, text in printed.items():
        if text == "lock":
            lines[address, False] = lines[address + 1, False] = f"lock {printed[address + 1]}"
    distinct = sorted(set(lines.values()))
    chunks = [distinct[start:start + 5000] for start in range(0, len(distinct), 5000)]
    figures: dict[str, Figures] = {}
    with ThreadPoolExecutor(2) as pool:
        for part in pool.map(lambda chunk: ask_llvm_mca(llvm, isa, core, chunk), chunks):
            figures.update(part)
    return {key: figures.get(text) for key, text in lines.items()}


def agrees(row: dict[str, str], truth: Figures | None) -> bool:
    """A line that neither prices agrees. A dummy value that perfdb withholds does not."""
    if truth is None or row["status"] != "ok":
        return truth is None and row["status"] != "ok"
    ours = [float(row[name] or "nan") for name in ("uops", "latency", "rthroughput")]
    return all(abs(mine - theirs) < 0.0051 for mine, theirs in zip(ours, truth))


def count(listing: str, core: str, database: Path, truth: Truth, tally: Tally) -> None:
    source = listing.split("\n")
    annotated = output_of(PROGRAM, "annotate", "-", "--core", core, "--db", database, "--source", "modeled",
                          "--format", "csv", stdin=listing)
    for row in csv.DictReader(annotated.splitlines()):
        tally.lines += 1
        if not row["opcode"]:
            tally.unresolved[f"{row['text'].split()[0]}: {row['reason']}"] += 1
            continue
        address = int(source[int(row["line"]) - 1].split(":")[0], 16)
        if not agrees(row, truth.get((address, row["text"] == "lock"))):
            tally.different[f"{row['opcode']} {row['variant']} ({row['status']})"] += 1


def measure(llvm: Path, isa: str, core: str, database: Path) -> dict[str, Tally]:
    tools: dict[str, list[str | Path]] = {
        "GNU objdump": [f"{isa}-linux-gnu-objdump"], "llvm-objdump": [llvm / "llvm-objdump"]}
    if isa == "x86_64":
        tools |= {f"{name}, Intel": [*command, "-M", "intel"] for name, command in tools.items()}
    tallies = {name: Tally() for name in tools}
    for name in ("libc.so.6", "libm.so.6"):
        library = Path(f"/usr/{isa}-linux-gnu/lib/{name}")
        truth = truth_by_address(llvm, isa, core, library)
        for tool, command in tools.items():
            count(output_of(*command, "-d", library), core, database, truth, tallies[tool])
    return tallies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22/bin"))
    parser.add_argument("--db", type=Path, help="a database that has the cores; else one is built")
    parser.add_argument("--core", action="append", default=[], metavar="ISA=CORE", help="only these")
    parser.add_argument("--misses", type=int, default=3, help="how many kinds of miss to list")
    options = parser.parse_args()
    cores = dict(choice.split("=") for choice in options.core) or CORES
    targets = []
    with tempfile.TemporaryDirectory() as folder:
        database = options.db or Path(folder, "bench.db")
        if not options.db:
            output_of(PROGRAM, "build", "--llvm", options.llvm, "--db", database,
                      *(f"--core={core}" for core in cores.values()))
        for isa, core in cores.items():
            for tool, tally in measure(options.llvm, isa, core, database).items():
                resolved = tally.lines - tally.unresolved.total()
                same = resolved - tally.different.total()
                print(f"{core}, {tool}: {tally.lines} lines, {resolved} resolved, {same} the same")
                for kind, misses in (("unresolved", tally.unresolved), ("different", tally.different)):
                    for what, lines in misses.most_common(options.misses):
                        print(f"    {lines:6} {kind}: {what}")
                targets += [
                    Target(f"{core}, {tool}: lines resolved", 100 * resolved / tally.lines, "%", 99.5),
                    Target(f"{core}, {tool}: llvm-mca's figures", 100 * same / resolved, "%", 99)]
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
