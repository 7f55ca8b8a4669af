"""Export, then import, loses nothing: of whole cores, and of seeded random rows with awkward text."""

import json
import random

import pytest
from conftest import ROOT, Perfdb

COLUMNS = ("core, isa, opcode, variant, asm, status, reason, kind, source, source_version, model, borrowed,"
           " latency, latency_paths, rthroughput, spread, uops, ports, memory, best, bypass_latency, note")
PIECES = ['"', ",", ";", "'", "=1+1", "-", "@", "#", "|", "\\", "\n", "\t", " ", "é", "≤", "1,250", "null"]


def lost(source, tmp_path, core):
    """The rows that differ after a trip through CSV into an empty database."""
    source("export", "--core", core, "--output", tmp_path / "out.csv")
    copy = Perfdb(tmp_path, tmp_path / "trip.db")
    copy("import", tmp_path / "out.csv")
    before, after = ({tuple(row.values()) for row in side.sql(f"SELECT {COLUMNS} FROM timings WHERE core = ?",
                                                              core)} for side in (source, copy))
    assert len(before) >= 300
    return sorted(before ^ after, key=str)[:6]


@pytest.mark.parametrize("core", ["apple-m1", "znver3"])
def test_a_built_core(built, tmp_path, core):
    assert lost(built, tmp_path, core) == []


def random_row(chance, number):
    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(0, 3))).lstrip() + "x"

    def figure():
        return chance.choice([None, chance.randint(1, 2000), round(chance.uniform(0.1, 20), 3),
                              chance.lognormvariate(0, 4)])

    status = chance.choice(["ok", "ok", "noisy", "suspect", "unsupported", "quarantined"])
    paths = [{"from": chance.choice([0, 1, "flags", text()]), "to": 0, "min": chance.choice([None, 1]),
              "max": 2.5}]
    return {"isa": "riscv64", "core": "board7", "opcode": f"OP_{number}", "asm": "op " + text(),
            "variant": chance.choice(["", "e32,m1,masked"]), "status": status,
            "reason": None if status == "ok" else text(), "latency": figure() or 0,
            "latency_paths": chance.choice([None, paths]), "rthroughput": figure(), "spread": figure(),
            "uops": figure(), "memory": chance.choice([None, "load", "store", "load+store"]),
            "note": chance.choice([None, text()])}


@pytest.mark.parametrize("seed", range(3))
def test_random_rows(perfdb, tmp_path, seed):
    chance = random.Random(seed)
    run = {"id": "run-1", "time": 1, "perfdb_version": "1.0", "method": "made up", "details": {}}
    (tmp_path / "run.json").write_text(json.dumps({
        "format": "perfdb-result", "version": 1, "run": run, "kernels": [],
        "instructions": [random_row(chance, number) for number in range(300)]}))
    perfdb("import", tmp_path / "run.json")
    assert lost(perfdb, tmp_path, "board7") == []


def test_a_throughput_of_zero_which_would_not_read_back_is_refused(perfdb):
    text = (ROOT / "tests" / "fuzz" / "seeds" / "result" / "run.json").read_text().replace("0.25", "0")
    assert "rthroughput must be above 0" in perfdb("import", "-", stdin=text, status=2).stderr
