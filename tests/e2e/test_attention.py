"""The attention and npu suites. A strict stand-in takes the place of Rockchip's runtime."""

import json
import math
import os
import random
import struct
import subprocess

import pytest
from conftest import PROGRAM, Perfdb
from rig import rig_for
from suites import NO_GPUS, STAND_INS, pick, refused, value

RKNN = STAND_INS / "rknn.so"
SMALL = ["--rows", 5, "--history", 70, "--tile", 32, "--repeats", 2]
PHASES = ["staging", "sync", "bind_b", "qk", "av", "softmax", "merge"]


@pytest.fixture(scope="module", autouse=True)
def suites(run_folder):
    listed = Perfdb(run_folder, run_folder / "none.db").json("measure", "--list", env=NO_GPUS)
    suites = {suite["suite"]: suite for suite in listed}
    if not suites["attention"]["available"]:
        pytest.skip(suites["attention"]["reason"])
    return suites


def npu_run(tmp_path, *arguments, fault=""):
    """The rows of a run on the stand-in, and what the stand-in saw of each context."""
    log = tmp_path / "rknn.log"
    log.unlink(missing_ok=True)
    done = subprocess.run(
        [PROGRAM.parent / "tests" / "run_suite", "npu", "--rknn-lib", RKNN, *map(str, arguments)],
        env={**os.environ, "RKNN_STAND_IN": fault, "RKNN_STAND_IN_LOG": str(log)},
        capture_output=True, text=True)
    assert done.returncode == 0 and "disqualified" in done.stderr, done.stderr
    return json.loads(done.stdout)["kernels"], [json.loads(line) for line in log.read_text().splitlines()]


def check_gates(rows):
    assert value(rows, kernel="cpu", metric="relative_l2") < 1e-5
    for staging in ("repack", "direct"):
        assert value(rows, staging=staging, metric="cosine") > 0.99999
        assert 0 < value(rows, staging=staging, metric="relative_l2") < 0.002
        assert 0 < value(rows, staging=staging, metric="max_absolute_error") < 0.02


def snapshot(rows=3, history=40, deviation=1.0):
    generator = random.Random(7)

    def floats(count, spread):
        return struct.pack(f"<{count}f", *(generator.gauss(0, spread) for _ in range(count)))

    def bf16(count):
        return memoryview(floats(count, 1)).cast("H")[1::2].tobytes()

    return (struct.pack("<4I", 0x31414C4D, rows, history, 16) + floats(rows * 16 * 192, deviation)
            + bf16(history * 16 * 192) + bf16(history * 16 * 128))


GOOD = snapshot()
KEYS_AT = 16 + 3 * 16 * 192 * 4


def patched(offset, layout, number):
    return GOOD[:offset] + struct.pack(layout, number) + GOOD[offset + struct.calcsize(layout):]


@pytest.mark.parametrize("rows, history", [(1, 1), (7, 130), (128, 128)])
def test_the_baseline_matches_the_reference_and_is_stored(perfdb, rows, history):
    perfdb("measure", "--suite", "attention", "--rows", rows, "--history", history, "--repeats", 3)
    stored = perfdb.json("kernels", "--suite", "attention")
    assert stored == pick(stored, rows=rows, history=history, threads=4, data="generated")
    assert [(row["stage"], row["samples"]) for row in pick(stored, metric="time")] == [
        ("setup", 1), ("first_run", 1), ("total", 3)]
    assert value(stored, metric="relative_l2") < 1e-5
    seen = sum(history - rows + row + 1 for row in range(rows))
    assert value(stored, metric="rate") == pytest.approx(
        2 * seen * 16 * (192 + 128) / value(stored, stage="total", metric="time") / 1e6, rel=1e-3)


def test_heads_are_dealt_over_three_cores_and_every_phase_is_reported(tmp_path):
    rows, contexts = npu_run(tmp_path, *SMALL)
    check_gates(rows)
    # Two runs at start-up, then 3 tiles for each head in the first run and 2 repeats.
    assert [(seen["mask"], seen["shape"], seen["runs"], seen["b_binds"]) for seen in contexts] == 2 * [
        (mask, shape, 2 + heads * 3 * 3, 1)
        for mask, heads in ((1, 6), (2, 5), (4, 5)) for shape in ([5, 192, 32], [5, 32, 128])]
    cpu = value(rows, kernel="cpu", stage="total", metric="time")
    for staging in ("repack", "direct"):
        own = pick(rows, staging=staging, b_binding="once")
        assert {"setup", "first_run"} <= {row["stage"] for row in own}
        assert value(own, metric="speedup") == pytest.approx(
            cpu / value(own, stage="total", metric="time"), rel=1e-3)
        for core in range(3):
            assert [(row["stage"], row["value"] > 0) for row in pick(own, npu_core=core)] == [
                (phase, phase != "bind_b") for phase in PHASES]


# One position; whole tiles that early rows cannot see; several strips and a tile longer than the history.
@pytest.mark.parametrize("rows, history, tile", [(1, 1, 32), (70, 70, 32), (6, 20, 1056)])
def test_the_npu_path_at_awkward_shapes(tmp_path, rows, history, tile):
    found, _ = npu_run(tmp_path, "--rows", rows, "--history", history, "--tile", tile, "--repeats", 1)
    assert all(row["value"] < 0.002 for row in pick(found, metric="relative_l2"))
    assert len(pick(found, metric="relative_l2")) == 3


def test_the_second_repeat_replaces_generated_keys_and_values_but_not_a_snapshot(tmp_path):
    (tmp_path / "qkv").write_bytes(GOOD)
    shape = ["--rows", 3, "--history", 40, "--tile", 64]
    for more, sets in ((["--repeats", 1], 1), (["--repeats", 2], 2),
                       (["--repeats", 2, "--snapshot", tmp_path / "qkv"], 1)):
        _, contexts = npu_run(tmp_path, *shape, *more)
        assert {seen["distinct_b"] for seen in contexts if seen["mask"] == 1} == {2 + 6 * sets}


def test_a_runtime_that_keeps_b_gets_each_one_bound_again(tmp_path):
    rows, contexts = npu_run(tmp_path, *SMALL, fault="stale")
    check_gates(rows)
    assert {row["parameters"]["b_binding"] for row in pick(rows, kernel="npu")} == {"each_tile"}
    assert all(row["value"] > 0 for row in pick(rows, stage="bind_b"))
    assert all(seen["b_binds"] == seen["runs"] - 1 for seen in contexts)


@pytest.mark.parametrize("fault, complaint", [
    ("frozen", "keeps a stale B even when B is bound again"),
    ("late_stale", "wrong result from the NPU: against the CPU baseline, cosine"),
    ("swapped", "wrong result from the NPU: against the CPU baseline, cosine"),
    ("nan", "wrong result from the NPU: it is not finite"),
    ("timeout", "rknn_matmul_run returned -2 (timeout)"),
    ("other_chip", "layout of B is not the RK3588's"),
    ("no_device", "rknn_matmul_create returned -3 (no device)"),
    ("", "the results are right, but the RKNN runtime is a stand-in"),
])
def test_neither_a_faulty_runtime_nor_a_sound_stand_in_stores_a_time(perfdb, tmp_path, fault, complaint):
    assert complaint in refused(perfdb, tmp_path, "--suite", "npu", "--rknn-lib", RKNN, *SMALL,
                                env={"RKNN_STAND_IN": fault})


def test_without_an_npu_any_runtime_is_a_stand_in(perfdb, tmp_path, suites):
    if "needs an RK3588" not in (suites["npu"]["reason"] or ""):
        pytest.skip("this machine has an NPU")
    assert "RK3588" in refused(perfdb, tmp_path, "--suite", "npu")
    assert "is a stand-in" in refused(perfdb, tmp_path, "--suite", "npu", *SMALL,
                                      "--rknn-lib", STAND_INS / "rknn_unmarked.so")


@pytest.mark.parametrize("library, complaint", [("rknn_1_5.so", "rknn_mem_sync"), ("absent.so", "absent.so")])
def test_an_unusable_runtime_is_named(perfdb, tmp_path, library, complaint):
    said = refused(perfdb, tmp_path, "--suite", "npu", "--rknn-lib", STAND_INS / library)
    assert complaint in said and "1.6 or later" in said


def test_neon_attention_and_staging_match_the_reference():
    arm = rig_for("aarch64")
    result = arm.suite("npu", "--rknn-lib", arm.folder / "stand_ins" / "rknn.so", "--rows", 5,
                       "--history", 70, "--tile", 64, "--repeats", 1, cpu="cortex-a76")
    check_gates(result["kernels"])
    assert pick(result["kernels"], kernel="cpu", backend="neon")


def test_a_snapshot_sets_the_shape_and_may_have_scores_too_large_for_a_plain_softmax(perfdb, tmp_path):
    (tmp_path / "qkv").write_bytes(snapshot(rows=5, history=70, deviation=100))
    perfdb("measure", "--suite", "attention", "--snapshot", tmp_path / "qkv")
    assert value(perfdb.json("kernels"), rows=5, history=70, data="snapshot", metric="relative_l2") < 1e-4


BAD_SNAPSHOTS = {
    "too short: 0 bytes": b"",
    "too short: 15 bytes": GOOD[:15],
    f"too short: {len(GOOD) - 1} bytes, where 3 rows and a history of 40 take {len(GOOD)}": GOOD[:-1],
    "too long": GOOD + b"\n",
    "little-endian": patched(0, ">I", 0x31414C4D),
    "rows (byte 4) is 0": patched(4, "<I", 0),
    "rows (byte 4) is 129": patched(4, "<I", 129),
    "history (byte 8) is 2": patched(8, "<I", 2),
    "history (byte 8) is 4294967295": patched(8, "<I", 2**32 - 1),
    "a history of 65536 take": patched(8, "<I", 65536),
    "heads (byte 12) is 8": patched(12, "<I", 8),
    "Q[1][2][3] is nan": patched(16 + 4 * (18 * 192 + 3), "<f", math.nan),
    "K[0][1][0] is inf": patched(KEYS_AT + 2 * 192, "<H", 0x7F80),
    "V[39][15][127] is -inf": patched(len(GOOD) - 2, "<H", 0xFF80),
}


@pytest.mark.parametrize("complaint", BAD_SNAPSHOTS)
def test_a_bad_snapshot_is_refused_with_the_place_of_the_fault(perfdb, tmp_path, complaint):
    (tmp_path / "qkv").write_bytes(BAD_SNAPSHOTS[complaint])
    assert complaint in refused(perfdb, tmp_path, "--suite", "attention", "--snapshot", tmp_path / "qkv",
                                status=2)


def test_snapshots_that_do_not_fit_the_call(perfdb, tmp_path):
    (tmp_path / "qkv").write_bytes(patched(KEYS_AT, "<H", 0x4800))
    os.mkfifo(tmp_path / "pipe")
    for complaint, arguments in {
        "K[0][0][0] is 131072; every number must fit the NPU's FP16": [tmp_path / "qkv"],
        "--rows is 4, but the snapshot has 3": [tmp_path / "qkv", "--rows", 4],
        "cannot open it": [tmp_path / "absent"],
        "not a regular file": [tmp_path / "pipe"],
    }.items():
        assert complaint in refused(perfdb, tmp_path, "--suite", "npu", "--rknn-lib", RKNN,
                                    "--snapshot", *arguments, status=2)


@pytest.mark.parametrize("option, number", [
    ("rows", 0), ("rows", 129), ("history", 31), ("history", 65537), ("tile", 0), ("tile", 48),
    ("tile", 4128), ("repeats", 0), ("repeats", 11)])
def test_an_option_out_of_range_is_bad_usage_even_without_the_hardware(perfdb, tmp_path, option, number):
    assert f"--{option}" in refused(perfdb, tmp_path, "--suite", "npu", f"--{option}", number, status=2)
