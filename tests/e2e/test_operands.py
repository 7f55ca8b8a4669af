"""The operand roles and latency paths that a build learns from llvm-mca's timeline."""

import json

import pytest

from conftest import LLVM


def paths_of(perfdb, core, opcode, variant=""):
    [row] = perfdb.sql(
        "SELECT latency_paths FROM timings WHERE core = ? AND opcode = ? AND variant = ?",
        core,
        opcode,
        variant,
    )
    return {
        (path["from"], path["to"]): (path["min"], path["max"]) for path in json.loads(row["latency_paths"])
    }


@pytest.mark.parametrize(
    "opcode, roles",
    [
        ("FMLAv4f32", "rw r r"),
        ("FADD_ZPmZ_S", "w r r r"),
        ("MOVPRFX_ZZ", "w r"),
        ("LDPXpost", "w w rw"),
        ("STRQui", "r r"),
        ("ADCSXr", "w r r flags:rw"),
        ("TBXv16i8Two", "rw r r"),
        ("BL", "x30:w"),
        ("C_ADDI", "rw"),
        ("VFMACC_VV", "rw r r"),
        ("ADD64mr", "r r flags:w"),
        ("SHL64rCL", "r rw flags:w"),
        ("SHL64r1_ND", "r w flags:w"),
        ("DIV64r", "r flags:w rax:rw rdx:rw"),
        ("MULX64rr", "r w w rdx:r"),
        ("PUSH64r", "r rsp:rw"),
        ("VADDSDrr_Int", "r r w"),
        ("VADDPSZrrk", "r r rw"),
        ("VADDPSZrrkz", "r r w"),
        ("VPGATHERDDZrm", "r rw mask:rw"),
        ("TDPBSSD", "r r rw"),
    ],
)
def test_roles(built, opcode, roles):
    assert (
        built.sql("SELECT roles FROM operand_roles WHERE opcode = ? ORDER BY slots", opcode)[0]["roles"]
        == roles
    )


@pytest.mark.parametrize(
    "core, opcode, variant, paths",
    [
        ("neoverse-v2", "FMLAv4f32", "", {(0, 0): 2, (1, 0): 4, (2, 0): 4}),
        ("neoverse-v2", "LDRQpost", "", {("address", 0): 6, ("address", "address"): 1}),
        ("neoverse-v2", "STRQpost", "", {("address", "address"): 1}),
        ("neoverse-v2", "ORRXrs", "move", {(1, 0): 0}),
        ("znver3", "VFMADD231PSYm", "", {("address", 2): 11, (1, 2): 4, (2, 2): 4}),
        ("znver3", "VPXORYrr", "zero-idiom", {}),
        ("znver3", "MULX64rr", "", {(0, 1): 3, (0, 2): 4, ("rdx", 1): 3, ("rdx", 2): 4}),
        ("sifive-x280", "ADD", "", {(1, 0): 1, (2, 0): 1}),
    ],
)
def test_paths(built, core, opcode, variant, paths):
    assert paths_of(built, core, opcode, variant) == {
        ends: (cycles, cycles) for ends, cycles in paths.items()
    }


def test_a_latency_that_a_busy_unit_hides_is_an_upper_bound(built):
    assert paths_of(built, "sifive-x280", "VADD_VV", "e32,m1")[1, 0] == (4, 4)
    assert paths_of(built, "sifive-x280", "VADD_VV", "e32,m8")[1, 0] == (None, 4)


def test_nearly_every_priced_row_has_paths(built):
    for row in built.sql(
        "SELECT avg(latency_paths IS NOT NULL) AS share FROM costs k"
        " JOIN model_costs m ON m.cost = k.id WHERE status = 'ok' GROUP BY m.model"
    ):
        assert row["share"] > 0.97


def test_a_form_that_the_simulation_never_issues_does_not_stall_the_build(built_copy, run_folder):
    built_copy("build", "--core", "alderlake", "--llvm", LLVM, "--cache", run_folder / "cache")
    [row] = built_copy.sql("SELECT * FROM timings WHERE core = 'alderlake' AND opcode = 'DPPSrri'")
    assert (row["status"], row["latency_paths"]) == ("ok", None)
    [loop] = built_copy.json(
        "annotate", "-", "--core", "alderlake", "--summary", stdin="1: dpps $255, %xmm1, %xmm0\njne 1b\n"
    )
    assert loop["chain_bound"] == row["latency"]
