"""`perfdb measure` without --suite, on the host's own CPU. On a loaded machine any row may be noisy."""

import json
import platform
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from conftest import LLVM, PROGRAM
from faulty_llvm import faulty_llvm
from releases import instruction, write_run

HOSTS = {
    "x86_64": {"core": "znver3", "multiply": "IMUL64rr", "load": "MOV64rm", "divide": "DIV32r",
               "system": "SYSCALL", "lacking": "VADDPSZrr", "many": "p[a-m]*"},
    "aarch64": {"core": "neoverse-n1", "multiply": "MADDXrrr", "load": "LDRXui", "divide": "UDIVWr",
                "system": "SVC", "lacking": "ADD_ZZZ_D", "many": "[su]*"},
}
HOST = HOSTS.get(platform.machine())
pytestmark = pytest.mark.skipif(not HOST, reason="the test database has no core of this ISA to measure as")


def arguments(*globs):
    """As a core that the test database has, so that nothing needs building."""
    return ["measure", "--llvm", LLVM, "--core", HOST["core"], *(f"--opcode={glob}" for glob in globs)]


def measured(perfdb):
    return perfdb.sql("SELECT * FROM timings WHERE source = 'perfdb'")


def runs(perfdb):
    sources = perfdb.sql("SELECT * FROM sources WHERE name = 'perfdb'")
    return [{**row, **json.loads(row["details"])} for row in sources]


def test_rows_stand_beside_the_models(built_copy, tmp_path):
    wanted = [HOST[name] for name in ("multiply", "load", "divide")]
    done = built_copy(*arguments(*wanted, HOST["system"], HOST["load"].lower()),
                      "--output", tmp_path / "run.json", "--json")
    assert len(json.loads(done.stdout)) == len(measured(built_copy))
    assert f"not run: it is not ordinary user-mode computation ({HOST['system']})" in done.stderr
    rows = {row["opcode"]: row for row in measured(built_copy) if row["variant"] == ""}
    assert sorted(rows) == sorted(wanted)
    for row in rows.values():
        assert row["kind"] == "measured" and row["core"] == HOST["core"] and row["status"] in ("ok", "noisy")
        assert row["best"] == (row["status"] == "ok")
    if rows[HOST["load"]]["status"] == "ok":
        assert "address" in [path["from"] for path in json.loads(rows[HOST["load"]]["latency_paths"])]
        assert rows[HOST["load"]]["memory"] == "load"
    if rows[HOST["divide"]]["status"] == "ok":
        assert "divided by 3" in rows[HOST["divide"]]["note"]
    sources = {row["source"] for row in built_copy.json("query", HOST["multiply"], "--core", HOST["core"])}
    assert sources == {"perfdb", "llvm-mca"}
    run, = runs(built_copy)
    assert run["sweep"] == "complete"
    assert run["not run: it is not ordinary user-mode computation"] == HOST["system"]
    built_copy("import", "--check", tmp_path / "run.json")


@pytest.mark.parametrize("glob, complaint", [
    ("no-such*", "'no-such*'"),
    ("system", "none of those instructions can be measured"),
    ("lacking", "lacks every instruction"),
])
def test_a_glob_that_leaves_nothing_stores_nothing(built_copy, glob, complaint):
    assert complaint in built_copy(*arguments(HOST.get(glob, glob)), status=1).stderr
    assert runs(built_copy) == []


def test_bad_requests_are_refused_before_any_work(perfdb, tmp_path):
    assert "name one with --suite" in perfdb("measure", "--size", 64, status=2).stderr
    assert "llvm" in perfdb("measure", "--llvm", tmp_path, status=3).stderr.lower()
    assert not perfdb.database.exists()


def test_a_missing_core_is_built_first(built_copy, run_folder):
    with closing(sqlite3.connect(built_copy.database)) as connection, connection:
        connection.execute("DELETE FROM core_models WHERE core IN (SELECT id FROM cores WHERE name = ?)",
                           [HOST["core"]])
    cache = run_folder / "cache"
    assert "building the catalogue" in built_copy(*arguments(HOST["multiply"]), "--cache", cache).stderr
    rows = built_copy.json("query", HOST["multiply"], "--core", HOST["core"])
    assert {row["source"] for row in rows} == {"perfdb", "llvm-mca"}


def test_a_core_that_llvm_lacks_tries_every_form(built_copy):
    done = built_copy("measure", "--llvm", LLVM, "--core", "my-new-chip", "--opcode", HOST["lacking"])
    assert "no model of my-new-chip" in done.stderr
    row = measured(built_copy)[0]
    assert row["core"] == "my-new-chip" and (row["status"] in ("ok", "noisy") or "SIGILL" in row["reason"])


def test_an_interrupted_sweep_keeps_its_rows_and_goes_on(built_copy, tmp_path):
    """An llvm-mc that hangs after the first batch lets the test stop the sweep at a known place."""
    tools, calls = tmp_path / "llvm", tmp_path / "calls"
    tools.mkdir()
    for name in ("llvm-mca", "llvm-exegesis"):
        (tools / name).symlink_to(LLVM / name)
    (tools / "llvm-mc").write_text(f"""#!/bin/sh
case "$*" in *--show-inst*) input=$(cat) ;; *) exec {LLVM}/llvm-mc "$@" ;; esac
case "$input" in
    *ret*) echo loops >> {calls} ;;
    *) [ -s {calls} ] && echo stop >> {calls} && sleep 600 ;;
esac
printf '%s\\n' "$input" | {LLVM}/llvm-mc "$@"
""")
    (tools / "llvm-mc").chmod(0o755)
    command = [tools if word == LLVM else word for word in arguments(HOST["many"])] + ["--jobs", 1]
    with subprocess.Popen(built_copy.command(*command), env=built_copy.environment, stderr=subprocess.PIPE,
                          text=True) as process:
        while process.poll() is None and not (calls.exists() and "stop" in calls.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "the same command goes on from there" in process.communicate()[1]
    assert process.returncode == -signal.SIGINT
    kept, (run,) = measured(built_copy), runs(built_copy)
    assert kept and run["sweep"].startswith("unfinished")

    assert f"going on with {run['source_id']}" in built_copy(*arguments(HOST["many"])).stderr
    rows, (finished,) = measured(built_copy), runs(built_copy)
    assert finished["source_id"] == run["source_id"] and finished["sweep"] == "complete"
    assert len(rows) > len(kept) and all(row in rows for row in kept)


def test_readers_and_another_writer_go_on_during_a_sweep(built_copy, tmp_path):
    """Its llvm-mc waits for the test, so the sweep is surely under way."""
    waiting, gate = tmp_path / "waiting", tmp_path / "gate"
    wait = f"touch {shlex.quote(str(waiting))}; until [ -e {shlex.quote(str(gate))} ]; do sleep 0.05; done"
    tools = faulty_llvm(tmp_path / "llvm", [("llvm-mc", "--show-inst", wait)])
    command = [tools if word == LLVM else word for word in arguments(HOST["multiply"])]

    def sources():
        return {row["source"] for row in built_copy.json("query", HOST["multiply"], "--core", HOST["core"])}

    with subprocess.Popen(built_copy.command(*command), stdout=subprocess.DEVNULL,
                          env={**built_copy.environment, "PERFDB_TOOL_TIMEOUT": "900"}) as sweep:
        try:
            while sweep.poll() is None and not waiting.exists():
                time.sleep(0.05)
            assert sources() == {"llvm-mca"}
            built_copy("import", write_run(tmp_path, "other", [instruction()]))
            assert sweep.poll() is None
        finally:
            gate.touch()
        while sweep.poll() is None:
            assert "llvm-mca" in sources()
            time.sleep(0.05)
    assert sweep.returncode == 0 and sources() == {"llvm-mca", "perfdb"}
    assert len(runs(built_copy)) == 2


@pytest.mark.skipif(not shutil.which(f"qemu-{platform.machine()}"), reason="this ISA has no emulator here")
def test_emulated_times_are_never_stored(built_copy):
    if b"__asan_init" in PROGRAM.read_bytes():
        pytest.skip("AddressSanitizer does not run under qemu-user")
    command = built_copy.command(*arguments(HOST["multiply"]))
    done = subprocess.run([f"qemu-{platform.machine()}", "-cpu", "max", *command],
                          env=built_copy.environment, capture_output=True, text=True)
    assert done.returncode == 3 and "would be no measurements" in done.stderr
    assert runs(built_copy) == []
