"""`perfdb kernels`, on imported runs whose figures are made up so that the tables are known."""

import csv
import io
import json
import re

import pytest


def figure(suite, kernel, stage, metric, unit, value, device=None, **parameters):
    return {"suite": suite, "kernel": kernel, "stage": stage, "parameters": parameters, "metric": metric,
            "unit": unit, "value": value, "spread": 0.02, "samples": 50, "device": device}


def figures(scale, gpu):
    matrix = {"rows": 4096, "k": 4096}
    return [
        figure("gemm", "sgemm", "pack_a", "time", "ns", 100 * scale, size=64),
        figure("gemm", "sgemm", "pack_a", "share_of_whole", "%", 10 * scale, size=64),
        figure("gemm", "sgemm", "whole", "time", "ns", 1000, size=64, b="direct", buffers="stack",
               zeroed=True),
        figure("dp4a", "matvec", "packed", "time", "ms", 2 * scale, backend="sdot", **matrix),
        figure("dp4a", "matvec", "packed", "time", "ms", 0.5 * scale, gpu, backend="vulkan", **matrix),
        figure("dispatch", "noise", "crossover", "threads_win", "flag", int(scale == 1), cpus=8),
        *[figure("dispatch", "noise", "crossover", "size", "elements", 256, cpus=8)] * (scale == 1),
        figure("dispatch", "noise", "pool8", "time", "us", 7, size=64, threads=8, chunk=16,
               oversubscribed=True),
    ]


def add_run(perfdb, number, core, cpu, rows):
    path = perfdb.database.with_name(f"run{number}.json")
    path.write_text(json.dumps({
        "format": "perfdb-result", "version": 1, "instructions": [],
        "run": {"id": f"run-{number}", "time": 1700000000 + number, "perfdb_version": "0.1.0",
                "method": "add-chain", "credit": None, "license": None, "details": {}},
        "kernels": [{**row, "device": row["device"] or cpu, "isa": "aarch64", "core": core}
                    for row in rows]}))
    perfdb("import", path)


@pytest.fixture
def two(perfdb):
    add_run(perfdb, 1, "cortex-a76", "RK3588", figures(1, "Mali-G610"))
    add_run(perfdb, 2, "apple-m1", "Apple M1", figures(2, "Apple GPU"))
    return perfdb


def line(table, label):
    """The cells after `label`, on the one line that has it."""
    (found,) = [text for text in table.splitlines() if label in text]
    return re.split(r"\s{2,}", found.split(label)[1].strip())


def test_gemm_stages_are_shares_with_the_newest_run_first(two):
    table = two("kernels", "--suite", "gemm").stdout
    assert "A = Apple M1 (core apple-m1)" in table and "B = RK3588 (core cortex-a76)" in table
    assert line(table, "pack_a") == ["200", "20.0%", "100", "10.0%"]
    assert line(table, "direct B, stack, zeroed") == ["1000", "1000"]
    assert "dp4a" not in table


def test_dp4a_back_ends_of_all_machines_stand_side_by_side(two):
    table = two("kernels", "--suite", "dp4a").stdout
    assert "D = vulkan on Mali-G610" in table
    assert line(table, "time (ms)") == ["4", "2%", "1", "2%", "2", "2%", "0.5", "2%"]


def test_dispatch_gives_the_crossover_and_marks_too_many_threads(two):
    table = two("kernels", "--suite", "dispatch").stdout
    assert line(table, "threads first win at") == ["never", "256"]
    assert table.count("pool8*") == 2


@pytest.mark.parametrize("runs, time", [(1, 31000000), (2, 31000000), (3, 485.25)])
def test_the_widest_tables_fit_80_columns(perfdb, runs, time):
    whole = {"size": 1024, "b": "packed", "buffers": "reused", "zeroed": True}
    rows = [figure("gemm", "sgemm", "whole", metric, unit, value, **whole) for metric, unit, value in [
        ("time", "ns", time), ("share_of_whole", "%", 100), ("rate", "GFLOP/s", 100.25),
        ("share_of_peak", "%", 80), ("speed_vs_blas", "x", 1.25)]]
    size = {"size": 262144, "chunk": 131072, "oversubscribed": True}
    rows += [figure("dispatch", "multiply_add", mode, "time", "us", 123.25, threads=2, **size)
             for mode in ("caller", "pool2", "pool4", "pool8", "queue_sync", "submit_wait")]
    rows.append(figure("dispatch", "multiply_add", "caller", "time_per_element", "ns", 0.125, **size))
    for number in range(runs):
        add_run(perfdb, number, "cortex-a76", "RK3588", rows)
    table = perfdb("kernels", env={"COLUMNS": "80"}).stdout
    assert max(map(len, table.splitlines())) <= 80 and "submit_wait" in table


def test_json_and_csv_hold_the_same_rows(two):
    rows = two.json("kernels")
    assert len(rows) == len(figures(1, "")) + len(figures(2, ""))
    assert {"suite": "gemm", "kernel": "sgemm", "stage": "pack_a", "parameters": {"size": 64},
            "metric": "time", "unit": "ns", "value": 100, "spread": 0.02, "device": "RK3588",
            "core": "cortex-a76", "source_id": "run-1", "samples": 50} in rows
    records = list(csv.DictReader(io.StringIO(two("kernels", "--format", "csv").stdout)))
    assert [(json.loads(row["parameters"]), float(row["value"])) for row in records] == [
        (row["parameters"], row["value"]) for row in rows]


@pytest.mark.parametrize("names, devices", [
    (["mali"], {"Mali-G610"}),
    (["mali", "apple gpu"], {"Mali-G610", "Apple GPU"}),
    (["Cortex A76"], {"RK3588", "Mali-G610"}),
    (["run-2"], {"Apple M1", "Apple GPU"}),
])
def test_device_picks_by_name_core_or_run(two, names, devices):
    assert {row["device"] for row in two.json("kernels", *(f"--device={name}" for name in names))} == devices


def test_what_matches_nothing_is_named_and_the_output_stays_valid(two):
    done = two("kernels", "--device", "voodoo", "--json", status=1)
    assert json.loads(done.stdout) == [] and "Mali-G610" in done.stderr
    done = two("kernels", "--suite", "amx", "--suite", "gemm", "--json", status=1)
    assert {row["suite"] for row in json.loads(done.stdout)} == {"gemm"}
    assert "measure --suite amx" in done.stderr
    assert "dispatch" in two("kernels", "--suite", "gem", status=2).stderr


def test_it_needs_a_database_and_makes_none(perfdb):
    perfdb("kernels", status=3)
    assert not perfdb.database.exists()


def test_many_runs_go_on_in_further_tables(perfdb):
    for number in range(1, 8):
        add_run(perfdb, number, "cortex-a76", "RK3588", figures(number, "Mali-G610"))
    table = perfdb("kernels", "--suite", "gemm").stdout
    assert re.findall(r"(\d+)\.0%", table) == ["70", "60", "50", "40", "30", "20", "10"]
    assert table.count("gemm, continued") == 2


def test_a_suite_from_a_later_perfdb_is_listed_plainly_and_its_text_stays_text(perfdb):
    add_run(perfdb, 1, "cortex-a76", "=1+1 %s",
            [figure("sme", "fmopa", "warm", "rate", "GFLOP/s", 20, tiles=4)])
    table = perfdb("kernels", "--suite", "sme").stdout
    assert "fmopa tiles=4" in table and "=1+1 %s" in table
    assert line(table, "warm rate (GFLOP/s)") == ["20", "2%"]
    assert ",'=1+1 %s," in perfdb("kernels", "--format", "csv").stdout
