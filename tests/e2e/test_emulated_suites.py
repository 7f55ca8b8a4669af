"""The NEON and AMX code under qemu. Each suite checks itself against scalar code before it gives a result."""

import json

import pytest
from rig import opcodes_by_llvm, rig_for

AMX_OPCODES = {f"AMX_{name}" for name in "SET_CLR LDX LDY LDZ STZ FMA32 FMA64 FMA16 MAC16".split()}


@pytest.fixture(scope="module")
def arm():
    return rig_for("aarch64")


def with_amx(arm, **more):
    return {"LD_PRELOAD": arm.folder / "libamx_model.so", **more}


@pytest.mark.parametrize("cpu, core", [("cortex-a76", "cortex-a76"), ("max", "midr-00-051")])
def test_neon_rows_name_the_core_and_llvms_opcodes(arm, cpu, core):
    done = arm.run("run_suite", "neon", cpu=cpu)
    assert "disqualified" in done.stderr
    rows = json.loads(done.stdout)["instructions"]
    assert {row["core"] for row in rows} == {core}
    assert opcodes_by_llvm(rows) == [row["opcode"] for row in rows]
    assert {"FADDv4f32", "FMLAv4f32"} <= {row["opcode"] for row in rows}


@pytest.mark.parametrize("size", [16, 64, 80])
def test_neon_gemm(arm, size):
    result = arm.suite("gemm", "--size", size, cpu="cortex-a53")
    assert result["run"]["details"]["gemm.backend"] == "neon"
    assert {row["parameters"]["size"] for row in result["kernels"] if row["kernel"] == "sgemm"} == {size}


def test_amx_is_unavailable_where_its_words_fault(arm):
    done = arm.run("run_suite", "amx", status=3)
    assert "AMX instructions fault here" in done.stderr and "signal" not in done.stderr
    assert done.stdout == ""


def test_amx_rows_travel_to_another_machine(arm, perfdb, tmp_path):
    done = arm.run("run_suite", "amx", env=with_amx(arm), cpu="cortex-a76")
    assert "disqualified" in done.stderr
    result = json.loads(done.stdout)
    assert {row["opcode"] for row in result["instructions"]} == AMX_OPCODES
    assert {"unit_on_off", "compute", "compute_direct_b"} <= {row["stage"] for row in result["kernels"]}
    (tmp_path / "run.json").write_text(done.stdout)
    perfdb("import", tmp_path / "run.json", "--core", "m1")
    (row,) = perfdb.json("query", "AMX_FMA32")
    assert (row["core"], row["isa"], row["kind"]) == ("apple-m1", "aarch64", "measured")
    assert "unit_on_off" in {row["stage"] for row in perfdb.json("kernels", "--suite", "amx")}


# 48: three tiles, on rows that pairs cannot load. 96: four paired tiles, and two more.
@pytest.mark.parametrize("size", [48, 96])
def test_amx_gemm_at_other_sizes(arm, size):
    result = arm.suite("amx", "--size", size, env=with_amx(arm))
    assert {row["parameters"]["size"] for row in result["kernels"] if row["kernel"] == "sgemm"} == {size}


@pytest.mark.parametrize("fault, complaint", [
    ("fma32", "a trial FMA32 gave a wrong result"),
    ("mac16", "AMX_MAC16 gave a wrong result"),
    ("far-x", "stage compute gave a wrong result"),
])
def test_a_faulty_amx_unit_gives_no_times(arm, fault, complaint):
    done = arm.run("run_suite", "amx", env=with_amx(arm, AMX_MODEL_FAULT=fault), status=3)
    assert complaint in done.stderr
    assert done.stdout == ""


def test_the_harness_runs_on_riscv():
    riscv = rig_for("riscv64")
    assert "needs NEON, or AVX2" in riscv.run("run_suite", "gemm", cpu="rv64", status=3).stderr
    details = riscv.suite(cpu="rv64")["run"]["details"]
    assert details["isa"] == "riscv64"
    assert [text for key, text in details.items() if key.endswith(".cycles")] == ["add-chain"]
