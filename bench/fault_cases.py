"""The commands that bench/faults.py breaks, their input, and what must hold after each."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from targets import PROGRAM

FAULTY = PROGRAM.with_name("perfdb_faulty")
LLVM = os.environ.get("PERFDB_TEST_LLVM", "/usr/lib/llvm-22/bin")
LOOP = "1: ldr q0, [x1], #16\nfmla v1.4s, v0.4s, v2.4s\nsubs x2, x2, #4\nb.ne 1b\n"
SHEET = ('opcode,asm,latency,rthroughput,ports\nFADDv4f32,,3,0.5,"{""V0"": 1}"\n'
         ',"mul v0.4s, v1.4s, v2.4s",5,2,\n')
EXEGESIS = """---
mode: latency
key:
  instructions:
    - 'FMULv4f32 Q0 Q0 Q1'
cpu_name: neoverse-n1
llvm_triple: aarch64-unknown-linux-gnu
measurements:
  - { key: latency, value: 3.01, per_snippet_value: 3.01 }
error: ''
...
"""
ROWS = "core, isa, opcode, variant, source_id, status, latency, latency_paths, rthroughput, uops, ports"


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[str]
    writes: bool = True
    repeats: bool = True  # two runs give the same output and rows
    is_cold: bool = False  # it starts with an empty stage cache


def result_file(name: str, latency: int) -> str:
    place = {"isa": "aarch64", "core": "neoverse-n1"}
    run = {"id": f"run-{name}", "time": 1_700_000_000, "perfdb_version": "0.1.0", "method": "made up",
           "details": {}}
    row = {**place, "opcode": "FMLAv4f32", "variant": "", "asm": "fmla v0.4s, v1.4s, v2.4s", "status": "ok",
           "latency": latency, "latency_paths": [{"from": 1, "to": 0, "min": latency, "max": latency}],
           "rthroughput": 0.5}
    kernel = {**place, "device": "none", "suite": "gemm", "kernel": "sgemm", "stage": "compute",
              "parameters": {"size": 64}, "metric": "time", "unit": "ns", "value": 900, "samples": 9}
    return json.dumps({"format": "perfdb-result", "version": 1, "run": run, "instructions": [row],
                       "kernels": [kernel]})


class Site:
    """A folder with the input of every case, the database that each starts from, and a warm stage cache."""

    def __init__(self, folder: Path, cache: Path | None, url: str):
        self.folder, self.url = folder, url
        self.cache = cache or folder / "cache"
        self.database = folder / "start.db"
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith("XDG_") and not name.lower().endswith("_proxy")}
        self.environment["HOME"] = str(folder)

    def run(self, database: Path, *arguments: str | Path) -> str:
        return subprocess.run([PROGRAM, *arguments, "--db", database], env=self.environment, cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True).stdout

    def prepare(self, has_host: bool) -> None:
        files = {"loop.s": LOOP, "sheet.csv": SHEET, "run.yaml": EXEGESIS, "old.json": result_file("old", 6),
                 "new.json": result_file("new", 7)}
        for name, text in files.items():
            (self.folder / name).write_text(text)
        tools = ("--llvm", LLVM, "--cache", str(self.cache))
        self.run(self.database, "build", "--core=neoverse-n1", *tools)
        other = Path(shutil.copyfile(self.database, self.folder / "other.db"))
        self.run(other, "build", "--core=neoverse-v2", *tools)
        self.run(other, "import", "new.json")
        if has_host:
            self.run(self.database, "measure", "--opcode=add", *tools)
            shutil.copyfile(self.database, self.folder / "released.db")
        released = self.folder / "released.db" if has_host else other
        self.run(released, "release", "--output=release", "--level=1")
        self.run(self.database, "import", "old.json")

    def cases(self) -> list[Case]:
        tools = ["--llvm", LLVM, "--cache", "cache", "--jobs=1"]
        inputs = [str(self.folder / name) for name in ("sheet.csv", "run.yaml", "new.json")]
        other, loop, core = str(self.folder / "other.db"), str(self.folder / "loop.s"), "--core=neoverse-n1"
        readers = {
            "query": ["query", "FMLAv4f32", "fadd v0.4s, v1.4s, v2.4s", "fdiv*"],
            "query-json": ["query", "FMLAv4f32", "--json", "--port=V0"],
            "annotate": ["annotate", loop, core], "summary": ["annotate", loop, core, "--summary"],
            "audit": ["audit", core], "kernels": ["kernels"], "sources": ["sources"], "cores": ["cores"],
            "coverage": ["coverage", core],
            "compare": ["compare", core, "--core=neoverse-v2", "fmla", "--db", other],
        }
        return [
            Case("build", ["build", "--core=neoverse-v2", *tools]),
            Case("build-cold", ["build", "--core=neoverse-v2", *tools[:-1]], is_cold=True),
            Case("measure", ["measure", "--opcode=*mul[lw]", *tools], repeats=False),
            Case("measure-suite", ["measure", "--suite=attention", "--history=32", "--rows=1",
                                   "--output=run.json"], repeats=False),
            Case("import", ["import", *inputs, core]),
            Case("import-database", ["import", other]),
            Case("fetch", ["fetch", f"{self.url}/release/"]),
            *(Case(name, arguments, writes=False) for name, arguments in readers.items()),
        ]


class Trial:
    """One run's own folder, with copies of the database and the cache."""

    def __init__(self, site: Site, case: Case, folder: Path):
        self.site, self.case, self.folder = site, case, folder
        self.database = folder / "perfdb.db" if case.writes else site.database
        if case.writes:
            shutil.copyfile(site.database, self.database)
        if "cache" in case.arguments and not case.is_cold:
            shutil.copytree(site.cache, folder / "cache", copy_function=os.symlink,
                            ignore=shutil.ignore_patterns("*.part"))

    def start(self, fault: dict[str, str]) -> subprocess.Popen[str]:
        environment = {**self.site.environment, "PERFDB_DB": str(self.database), **fault}
        return subprocess.Popen([FAULTY if fault else PROGRAM, *self.case.arguments], env=environment,
                                cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                errors="replace", start_new_session=True)

    def leftovers(self) -> list[str]:
        return [path.name for path in self.folder.rglob("*") if path.suffix in (".part", ".draft")]

    def is_untouched(self) -> bool:
        return not self.case.writes or self.database.read_bytes() == self.site.database.read_bytes()

    def lacks(self, other: Path) -> str | None:
        """What is wrong with the database, which must be sound and have every row of `other`."""
        if self.database.read_bytes() == other.read_bytes():
            return None
        with closing(sqlite3.connect(f"file:{self.database}?mode=ro", uri=True)) as connection:
            if (verdict := connection.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                return f"integrity check: {verdict}"
            connection.execute("ATTACH ? AS other", (f"file:{other}?mode=ro",))
            for view, columns in (("timings", ROWS), ("kernels", "*")):
                lost = connection.execute(f"SELECT {columns} FROM other.{view} EXCEPT"
                                          f" SELECT {columns} FROM main.{view}").fetchone()
                if lost:
                    return f"a row is missing: {lost}"
        return None
