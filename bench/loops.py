#!/usr/bin/python3
"""annotate against llvm-mca: its loop bounds against the simulation, and its speed and memory on libc.

Each kernel of loop_kernels.c is compiled by Clang for each core, and its longest innermost loop is taken.
llvm-mca's cycles per iteration are the difference between two runs, so that its start does not count.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from operator import itemgetter
from pathlib import Path
from typing import Any

from resolve import assemblable_lines, output_of
from targets import PROGRAM, ROOT, Target, report

CORES = ["aarch64=neoverse-v2", "riscv64=sifive-p670", "riscv64=sifive-x280", "x86_64=skylake"]
TOLERANCE = 0.15
ITERATIONS = 200
SIMULATED_LINES = 10000

Loop = dict[str, Any]


def compile_kernels(llvm: Path, isa: str, core: str) -> str:
    cpu = f"-march={core}" if isa == "x86_64" else f"-mcpu={core}"
    return output_of(
        llvm / "clang",
        f"--target={isa}-linux-gnu",
        cpu,
        "-O2",
        "-fno-math-errno",
        "-ffreestanding",
        "-S",
        "-o",
        "-",
        ROOT / "bench" / "loop_kernels.c",
    )


def main_loops(assembly: str, core: str, database: Path) -> list[Loop]:
    loops = json.loads(
        output_of(
            PROGRAM,
            "annotate",
            "-",
            "--core",
            core,
            "--db",
            database,
            "--source",
            "modeled",
            "--summary",
            "--json",
            stdin=assembly,
        )
    )
    return list(
        {loop["function"]: loop for loop in sorted(loops, key=itemgetter("instructions"))}.values()
    )


def regions_of(assembly: str, loops: list[Loop], isa: str) -> str:
    """Each loop as a region. The vsetvli before one stays outside, and still sets the vector type."""
    lines = assembly.split("\n")
    mark = "//" if isa == "aarch64" else "#"
    text = []
    for loop in loops:
        first, last = loop["first_line"] - 1, loop["last_line"]
        text += [line for line in lines[:first] if line.startswith("\tvset")][-1:]
        text += [
            f"{mark} LLVM-MCA-BEGIN",
            *lines[first:last],
            f"{mark} LLVM-MCA-END",
        ]
    return "\n".join(text) + "\n"


def simulate(llvm: Path, isa: str, core: str, regions: str, *options: str) -> list[float]:
    def cycles(iterations: int) -> list[int]:
        text = output_of(
            llvm / "llvm-mca",
            f"--mtriple={isa}",
            f"--mcpu={core}",
            f"--iterations={iterations}",
            "--all-views=false",
            "--summary-view",
            *options,
            stdin=regions,
        )
        return [int(count) for count in re.findall(r"^Total Cycles: +(\d+)", text, re.MULTILINE)]

    return [
        (long - short) / ITERATIONS
        for short, long in zip(cycles(ITERATIONS), cycles(2 * ITERATIONS), strict=True)
    ]


def is_close(bound: float, simulated: float) -> bool:
    return abs(bound - simulated) <= TOLERANCE * simulated


def explain(llvm: Path, isa: str, core: str, region: str, loop: Loop, simulated: float) -> str:
    """Takes away, in turn, what the simulation has and the bounds leave out, until the two agree."""
    if loop["cycles"] > simulated:
        return "NOT EXPLAINED: the bound is above the simulation"
    if loop["in_order_cycles"]:
        return f"the core issues in order, for which annotate gives {loop['in_order_cycles']:.2f}"
    plain_stores = re.sub(
        r"^(\tst\w+\t.*\[(x\d+)\]), #(\d+)$", r"\1\n\tadd \2, \2, #\3", region, flags=re.MULTILINE
    )
    if plain_stores != region and simulate(llvm, isa, core, plain_stores)[0] < (1 - TOLERANCE) * simulated:
        return "llvm-mca makes a post-indexed store's base wait for the stored data"
    if simulate(llvm, isa, core, region, "--dispatch=64")[0] <= (1 + TOLERANCE) * loop["cycles"]:
        return "llvm-mca leaves a dispatch slot empty where the next instruction's uops do not all fit"
    if loop["port_pressure"] > loop["port_bound"]:
        return (
            f"llvm-mca picks ports less well than it could; an even spread gives {loop['port_pressure']:.2f}"
        )
    return "NOT EXPLAINED"


def compare_bounds(llvm: Path, isa: str, core: str, database: Path) -> list[Target]:
    assembly = compile_kernels(llvm, isa, core)
    loops = main_loops(assembly, core, database)
    simulated = simulate(llvm, isa, core, regions_of(assembly, loops, isa))
    close = 0
    for loop, cycles in zip(loops, simulated, strict=True):
        if is_close(loop["cycles"], cycles):
            close += 1
            continue
        why = explain(llvm, isa, core, regions_of(assembly, [loop], isa), loop, cycles)
        print(
            f"{core} {loop['function']}: {loop['cycles']:.2f} by {loop['bottleneck']}, "
            f"simulated {cycles:.2f}; {why}"
        )
    pairs = list(zip(loops, simulated))
    in_order = [
        is_close(loop["in_order_cycles"], cycles) for loop, cycles in pairs if loop["in_order_cycles"]
    ]
    targets = [
        Target(f"{core}: loops", len(loops), "", 30),
        Target(
            f"{core}: bounds above the simulation",
            sum(loop["cycles"] > 1.02 * cycles for loop, cycles in pairs),
            "",
        ),
        Target(f"{core}: bounds within 15% of it", 100 * close / len(loops), "%", None if in_order else 80),
    ]
    if in_order:
        targets.append(
            Target(f"{core}: in-order figures within 15%", 100 * sum(in_order) / len(in_order), "%", 80)
        )
    return targets


def run_once(*command: str | Path) -> tuple[float, float]:
    """Seconds of processor time, which a loaded machine disturbs least, and megabytes at the peak."""
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return user + system, kilobytes / 1024


def best_of(repeats: int, *command: str | Path) -> tuple[float, float]:
    return min(run_once(*command) for _ in range(repeats))


def compare_speed(llvm: Path, isa: str, core: str, database: Path, folder: Path) -> list[Target]:
    """llvm-mca gets the same lines without their addresses. It runs as it does by default, on the first
    of them since it is slow, and on all with the least that prices each line: its instruction tables."""
    library = Path(f"/usr/{isa}-linux-gnu/lib/libc.so.6")
    listing = output_of(llvm / "llvm-objdump", "-d", "--no-show-raw-insn", library)
    once, tenfold, plain = folder / "libc.txt", folder / "libc10.txt", folder / "libc.s"
    once.write_text(listing)
    with tenfold.open("w") as stream:
        stream.writelines([listing] * 10)
    lines = [f"{line}\n" for line in assemblable_lines(llvm, isa, library).values()]
    mca: list[str | Path] = [
        llvm / "llvm-mca",
        f"--mtriple={isa}",
        f"--mcpu={core}",
        "--skip-unsupported-instructions=any",
        plain,
    ]
    plain.write_text("".join(lines[:SIMULATED_LINES]))
    simulation = run_once(*mca)[0] * len(lines) / SIMULATED_LINES
    plain.write_text("".join(lines))
    tables = run_once(*mca, "--instruction-tables")[0]
    annotate: list[str | Path] = [PROGRAM, "annotate", "--core", core, "--db", database]
    seconds = {"table": best_of(3, *annotate, once)[0], "JSON": best_of(3, *annotate, "--json", once)[0]}
    targets = [
        Target(f"{core}: lines a second", len(lines) / seconds["table"], ""),
        Target(f"{core}: speed against llvm-mca", simulation / seconds["table"], "x", 15),
        *(
            Target(f"{core}: speed of the {name} against its tables alone", tables / time, "x", 15)
            for name, time in seconds.items()
        ),
    ]
    long_seconds, megabytes = best_of(3, *annotate, tenfold)
    return [
        *targets,
        Target(f"{core}: time for ten times libc", long_seconds / seconds["table"], "x", at_most=12),
        Target(f"{core}: memory for ten times libc", megabytes, "MB", at_most=200),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22/bin"))
    parser.add_argument("--db", type=Path, help="a database that has the cores; else one is built")
    parser.add_argument("--core", action="append", default=[], metavar="ISA=CORE", help="these instead")
    parser.add_argument("--only", choices=["bounds", "speed"])
    options = parser.parse_args()
    cores = [choice.split("=") for choice in options.core or CORES]
    targets = []
    with tempfile.TemporaryDirectory() as folder:
        database = options.db or Path(folder, "bench.db")
        if not options.db:
            output_of(
                PROGRAM,
                "build",
                "--llvm",
                options.llvm,
                "--db",
                database,
                *(f"--core={core}" for _, core in cores),
            )
        for isa, core in cores:
            if options.only != "speed":
                targets += compare_bounds(options.llvm, isa, core, database)
            if options.only != "bounds":
                targets += compare_speed(options.llvm, isa, core, database, Path(folder))
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
