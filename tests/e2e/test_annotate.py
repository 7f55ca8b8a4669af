"""perfdb annotate: lines, loop bounds, selection and bad input, on models built from the real LLVM."""

import csv
import itertools
import json
import os
import random
import threading

import pytest
from conftest import LLVM, ROOT
from rows import add_source, write

SUM = (ROOT / "examples" / "sum.s").read_text()
BRANCHES = {
    "neoverse": "cbnz x20, 1b",
    "apple": "cbnz x20, 1b",
    "sifive": "bnez s4, 1b",
    "spacemit": "bnez s4, 1b",
}


def loops(perfdb, text, core, *options):
    return perfdb.json("annotate", "-", "--core", core, "--summary", *options, stdin=text)


def lines(perfdb, text, core, *options):
    return perfdb.json("annotate", "-", "--core", core, *options, stdin=text)


def loop_text(body, core):
    """Instruction n of the body, which semicolons part, is on line n + 1."""
    return "\n".join(["1:", *body.split("; "), BRANCHES.get(core.split("-")[0], "jne 1b"), ""])


def loop_of(perfdb, body, core, *options):
    [loop] = loops(perfdb, loop_text(body, core), core, *options)
    return loop


def test_each_line_has_its_row_and_the_sources_of_its_figures(built):
    rows = lines(built, SUM, "znver3")
    assert [row["line"] for row in rows] == [2, 4, 5, 6, 7, 8]
    [best] = built.json("query", "VFMADD231PSYm", "--core", "znver3", "--best")
    assert all(rows[1][name] == value for name, value in best.items() if name not in ("term", "disagrees"))
    assert (rows[1]["text"], rows[1]["latency"]) == ("vfmadd231ps (%rdi), %ymm1, %ymm0", 11)
    assert rows[1]["latency_source"] == rows[1]["rthroughput_source"] == "llvm-mca"


def test_repeated_forms_get_the_same_fields_in_json_and_csv(built):
    text = "add x0, x1, x2\nmul x0, x1, x2\nadd x3, x4, x5\n"
    first, _, again = lines(built, text, "neoverse-n1")
    assert {**first, "line": 3, "text": "add x3, x4, x5"} == again
    table = built("annotate", "-", "--core", "neoverse-n1", "--format", "csv", stdin=text).stdout
    rows = list(csv.DictReader(table.splitlines()))
    assert list(rows[2]) == list(again)
    assert [row["opcode"] for row in rows] == ["ADDXrs", "MADDXrrr", "ADDXrs"]


def test_a_sum_over_one_accumulator_is_bound_by_its_chain(built):
    [loop] = loops(built, SUM, "znver3")
    assert (loop["first_line"], loop["last_line"], loop["function"]) == (4, 7, "sum")
    assert (loop["chain_bound"], loop["cycles"], loop["bottleneck"]) == (4, 4, "chain")
    assert (loop["port_bound"], loop["port_pressure"]) == (2 / 4, 2 / 4)
    assert loop["width_bound"] == 1
    assert loop["chain"] == [{"line": 4, "cycles": 4, "source": "llvm-mca"}]
    assert loop["accumulators"] == 8


def test_the_advised_accumulators_do_lift_the_chain(built):
    def summed(count):
        body = "; ".join(f"vfmadd231ps {32 * i}(%rdi), %ymm15, %ymm{i}" for i in range(count))
        return loop_of(built, f"{body}; addq $256, %rdi; decq %rcx", "znver3")

    assert (summed(4)["bottleneck"], summed(4)["accumulators"]) == ("chain", 8)
    assert (summed(8)["bottleneck"], summed(8)["cycles"]) == ("ports", 4)


@pytest.mark.parametrize(
    "core, body, cycles, on_chain",
    [
        ("neoverse-v2", "ldr q1, [x0], #16", 1, [2]),
        ("neoverse-v2", "ldr x0, [x0]", 4, [2]),
        ("neoverse-v2", "ldr q1, [x0]; fmul v1.4s, v1.4s, v2.4s; str q1, [x0], #16", 1, [4]),
        ("neoverse-v2", "fmla v0.4s, v1.4s, v2.4s", 2, [2]),
        ("neoverse-v2", "fmadd d0, d1, d2, d0", 2, [2]),
        ("neoverse-v2", "fmadd d0, d0, d2, d1", 4, [2]),
        ("neoverse-v2", "fadd s0, s0, s1; fmul v0.4s, v0.4s, v1.4s", 5, [2, 3]),
        ("neoverse-v2", "cmp x1, x2; csinc x1, x1, x2, gt", 2, [2, 3]),
        ("neoverse-v2", "fmul d3, d0, d9; fadd d0, d1, d9; fadd d1, d3, d9", 3.5, [2, 3, 4]),
        ("neoverse-v2", "movprfx z0, z1; fmul z0.s, p0/m, z0.s, z2.s; fadd z1.s, z0.s, z2.s", 7, [2, 3, 4]),
        ("neoverse-v2", "mul x1, x2, x3; cmp x1, x2", 0, []),
        ("znver3", "imulq %rbx, %rax", 3, [2]),
        ("znver3", "imul rax, qword ptr [rdi + 8]", 3, [2]),
        ("znver3", "xorl %eax, %eax; imulq %rbx, %rax", 0, []),
        ("znver3", "movq %rax, %rbx; imulq %rcx, %rbx; movq %rbx, %rax", 3, [2, 3, 4]),
        ("znver3", "mulq %rbx", 3, [2]),
        ("znver3", "adcq %rbx, %rax; adcq %rbx, %rcx; adcq %rbx, %rdx", 3, [2, 3, 4]),
        ("znver3", "movq 8(%rbx,%rax,8), %rax", 5, [2]),
        ("znver3", "imulq %rbx, %rax; call f; imulq %rbx, %r12; addq $1, %r12", 4, [4, 5]),
        ("skylake", "vmulsd (%rdi), %xmm0, %xmm0", 4, [2]),
        ("skylake", "shlq %cl, %rax", 3, [2]),
        ("sifive-x280", "addi a0, a0, 4", 1, [2]),
        ("sifive-x280", "vsetvli t0, a0, e32, m1, ta, ma; vfmacc.vv v8, v9, v10", 8, [3]),
    ],
)
def test_the_chain_takes_the_latency_of_the_operand_that_carries_it(built, core, body, cycles, on_chain):
    loop = loop_of(built, body, core)
    assert loop["chain_bound"] == cycles
    assert sorted(link["line"] for link in loop["chain"]) == on_chain


@pytest.mark.parametrize(
    "core, body, is_reduction",
    [
        ("neoverse-n1", "ldr d1, [x0], #8; fmadd d0, d1, d2, d0", True),
        ("neoverse-n1", "ldr d1, [x0], #8; fmadd d0, d0, d2, d1", False),
        ("neoverse-n1", "ldr d1, [x0], #8; fadd d0, d0, d1; fadd d0, d0, d1; str d0, [x1], #8", False),
        ("neoverse-n1", "ldr d1, [x0], #8; fadd d0, d0, d1; fmul d0, d0, d1", False),
        ("neoverse-n1", "ldr x0, [x0]", False),
        ("skylake", "vmaxps (%rdi), %ymm0, %ymm0", True),
        ("skylake", "vfmadd213sd (%rdi), %xmm1, %xmm0", False),
        ("sifive-x280", "fld fa1, 0(a0); fadd.d fa0, fa0, fa1", True),
    ],
)
def test_only_a_reduction_is_advised_more_accumulators(built, core, body, is_reduction):
    loop = loop_of(built, body, core)
    assert loop["bottleneck"] == "chain"
    assert (loop["accumulators"] is not None) == is_reduction


def test_the_port_bound_lets_uops_move_to_free_ports(built):
    body = "; ".join(["vpshufb %ymm1, %ymm2, %ymm3"] * 4 + ["vpaddd %ymm1, %ymm2, %ymm4"] * 6)
    loop = loop_of(built, body, "skylake")
    assert (loop["bottleneck"], loop["cycles"], loop["busiest_ports"]) == ("ports", 4, ["p5"])
    assert loop["port_pressure"] == pytest.approx(6)


def test_a_loads_ports_are_not_mixed_with_its_operations(built):
    body = "; ".join(["vmulps (%rdi), %ymm2, %ymm3"] * 8 + ["vmulps %ymm1, %ymm2, %ymm4"] * 4)
    assert loop_of(built, body, "skylake")["port_bound"] == 6


def test_the_port_bound_is_the_most_work_per_port_over_all_sets(built):
    forms = ["vpshufb %ymm1, %ymm2, %ymm3", "vpaddd (%rdi), %ymm2, %ymm4", "vpslld %xmm1, %xmm2, %xmm3",
             "imulq $7, %rax, %r8", "shlq $3, %r9", "vmovups %ymm1, (%rsi)", "vhaddps %ymm1, %ymm2, %ymm3",
             "vmulps %ymm1, %ymm2, %ymm4", "andnq %rax, %rbx, %r10", "vpmovmskb %ymm1, %r11d"]
    choose = random.Random(1)
    texts = [loop_text("; ".join(choose.choices(forms, k=9)), "skylake") for _ in range(30)]
    rows = lines(built, "".join(texts), "skylake")
    found = loops(built, "".join(texts), "skylake")
    assert len(found) == len(texts)
    for loop in found:
        groups = [group for row in rows if loop["first_line"] <= row["line"] <= loop["last_line"]
                  for group in row["port_groups"]]
        ports = sorted({port for group in groups for port in group["ports"]})
        assert loop["port_bound"] == pytest.approx(max(
            sum(group["cycles"] for group in groups if set(group["ports"]) <= set(chosen)) / size
            for size in range(1, len(ports) + 1) for chosen in itertools.combinations(ports, size)))


def test_the_port_bound_is_the_same_whatever_else_binds(built):
    body = "; ".join(["vpshufb %ymm1, %ymm2, %ymm3"] * 4 + ["vpaddd %ymm1, %ymm2, %ymm4"] * 6)
    loop = loop_of(built, body + "; vmulps %ymm0, %ymm0, %ymm0" * 2, "skylake")
    assert (loop["bottleneck"], loop["cycles"], loop["port_bound"]) == ("chain", 8, 4)


def test_a_unit_that_is_acquired_late_does_not_slow_its_line(built):
    [row] = lines(built, "vadd.vv v1, v2, v3\n", "sifive-x280", "--vtype", "e32,m2")
    assert max(row["ports"].values()) > row["rthroughput"] == 4
    loop = loop_of(built, "vadd.vv v2, v4, v6; vsub.vv v8, v4, v6", "sifive-x280", "--vtype", "e32,m2")
    assert loop["port_bound"] == pytest.approx(8)


def test_pressure_alone_gives_a_weaker_bound_and_one_remark(built_copy):
    write(built_copy, "UPDATE costs SET port_groups = NULL")
    mixed = "vpslld %xmm1, %xmm2, %xmm3; " * 3 + "vmulps %ymm1, %ymm2, %ymm4"
    text = loop_text(mixed, "skylake") + loop_text("; ".join(["vmulps (%rdi), %ymm2, %ymm3"] * 8), "skylake")
    first, second = loops(built_copy, text, "skylake")
    assert (first["port_bound"], first["busiest_ports"], first["lacks_port_groups"]) == (3, [], True)
    assert (second["port_bound"], second["busiest_ports"]) == (4, ["p0", "p1", "p2", "p3"])
    assert "building the core" in first["verdict"] and "building the core" not in second["verdict"]


def test_measured_ports_are_not_passed_over_for_a_model_that_knows_more(built_copy):
    add_source(built_copy, "mine", 1, [("skylake", "VPSHUFBYrr", "", {"ports": '{"a": 2, "b": 2}'})])
    loop = loop_of(built_copy, "vpshufb %ymm1, %ymm2, %ymm3; incl %eax", "skylake")
    assert (loop["port_bound"], loop["port_source"], loop["lacks_port_groups"]) == (2, "mine", True)


def test_a_loop_without_a_chain_says_so(built):
    text = loop_text("imulq $7, %rax, %r8", "skylake")
    assert "no loop-carried dependency" in built("annotate", "-", "--core", "skylake", stdin=text).stdout


def test_an_in_order_core_also_waits_inside_an_iteration(built):
    body = "fld fa0, 0(a0); fmul.d fa0, fa0, fa1; fadd.d fa0, fa0, fa1; fsd fa0, 0(a1)"
    loop = loop_of(built, body, "sifive-x280")
    assert loop["cycles"] < 4 and loop["in_order_cycles"] >= 14
    assert "issues in order" in loop["verdict"] and "Line 4 waits longest" in loop["verdict"]
    assert (loop["estimate"], loop["estimate_bottleneck"]) == (loop["in_order_cycles"], "in_order")
    assert loop_of(built, "ldr d0, [x0]; fmul d0, d0, d1", "neoverse-n1")["in_order_cycles"] is None


def test_a_line_without_a_cost_is_never_free(built):
    body = "vaddps %zmm1, %zmm2, %zmm0; frobnicate %rbx; imulq %rax, %rax"
    rows = lines(built, loop_text(body, "znver3"), "znver3")
    assert (rows[0]["status"], rows[0]["latency"]) == ("unsupported", None)
    assert (rows[1]["line"], rows[1]["opcode"], rows[1]["latency"]) == (3, None, None)
    assert "frobnicate" in rows[1]["reason"]
    loop = loop_of(built, body, "znver3")
    assert loop["missing_lines"] == {"ports": [2, 3], "width": [2, 3], "chain": [2, 3]}
    assert (loop["estimate"], loop["estimate_bottleneck"], loop["unsupported_lines"]) == (None, None, [2])
    assert "cannot run on znver3" in loop["verdict"] and "avx512f" in loop["reason"]
    loop = loop_of(built, "frobnicate %rbx; imulq %rax, %rax", "znver3")
    assert (loop["estimate"], loop["reason"]) == (3, None) and "may be slower: line 2" in loop["verdict"]
    assert loop_of(built, "frobnicate %rbx", "znver3")["estimate"] is None


def test_the_share_of_borrowed_lines_is_stated(built):
    assert loop_of(built, "fadd d0, d0, d1", "neoverse-n1")["borrowed_share"] == 0
    assert loop_of(built, "fadd d0, d0, d1; frobnicate x9; nop", "apple-m1")["borrowed_share"] == 0.75
    table = built("annotate", "-", "--core", "apple-m1", stdin="fadd d0, d0, d1\n").stdout
    assert "BORROWED" in table and "(100%) rest on a borrowed model, that of cyclone" in table


def test_an_unknown_vector_type_shows_the_range(built):
    [row] = lines(built, "vadd.vv v1, v2, v3\n", "sifive-x280")
    assert (row["opcode"], row["variant"], row["rthroughput"]) == ("VADD_VV", None, None)
    assert row["rthroughput_range"] == [1, 16]
    assert "1..16" in built("annotate", "-", "--core", "sifive-x280", stdin="vadd.vv v1, v2, v3\n").stdout
    assert loop_of(built, "vadd.vv v1, v2, v3", "sifive-x280")["missing_lines"]["ports"] == [2]
    assert loop_of(built, "vadd.vv v1, v2, v3", "sifive-x280", "--vtype", "e32,m4")["port_bound"] >= 8


def test_a_vsetvli_before_the_markers_holds_inside_them(built):
    text = "vsetvli t0, a0, e32, m1, ta, ma\n# LLVM-MCA-BEGIN\nvadd.vv v1, v2, v3\n# LLVM-MCA-END\n"
    [row] = lines(built, text, "sifive-x280")
    assert (row["variant"], row["rthroughput"]) == ("e32,m1", 2)


@pytest.mark.parametrize(
    "text, found",
    [
        (".L1: incl %eax\n.L2: incl %ebx\njne .L2\njne .L1\n", [(2, 3, 2)]),
        (".L1: incl %eax\njne .L1\n.L2: incl %ebx\njne .L2\n", [(1, 2, 2), (3, 4, 2)]),
        ("jne .L2\n.L1: incl %eax\nret\n.L2: incl %ebx\njmp .L1\n", []),
        (".L1: incl %eax\nje .L2\nimull %ebx, %ebx\n.L2: jne .L1\n", [(1, 4, 4)]),
        (".L1: je .L2\nincl %eax\njmp .L3\n.L2: imull %ebx, %ebx\n.L3: jne .L1\n", [(1, 5, 4)]),
        (".L1: je .L2\nret\n.L2: incl %eax\njmp .L1\n", [(1, 4, 3)]),
        ("1: nop\n1: je 1f\nret\n1: incl %eax\njne 1b\n", [(4, 5, 2)]),
        ("0000000000001130 <f>:\n 1130:\tff c0\tinc %eax\n 1132:\t75 fc\tjne 1130 <f>\n", [(2, 3, 2)]),
        (
            "0000000000001130 <f>:\n 1130:\tff c0\tinc %eax\n"
            "0000000000001132 <g>:\n 1132:\teb fc\tjmp 1130 <f>\n",
            [],
        ),
        ("0000000000000000 <f>:\n 0:\tff c0\tinc %eax\n 2:\teb fc\tjmp 0 <elsewhere>\n", []),
        ("incl %eax\n", []),
    ],
)
def test_only_innermost_loops_are_found(built, text, found):
    assert [
        (loop["first_line"], loop["last_line"], loop["instructions"])
        for loop in loops(built, text, "skylake")
    ] == found


def test_a_loop_is_found_after_more_lines_than_are_remembered(built):
    text = "nop\n" * 79000 + ".L1:\n" + "incl %eax\n" * 2000 + "jne .L1\n" + "# padding\n" * 400000
    [loop] = loops(built, text, "skylake")
    assert (loop["first_line"], loop["chain_bound"]) == (79002, 2000)


def test_function_selects_its_lines(built):
    text = SUM + SUM.replace("sum:", "_other:").replace(".L3", ".L4")
    assert [row["line"] for row in lines(built, text, "znver3", "--function", "sum")] == [2, 4, 5, 6, 7, 8]
    assert [loop["first_line"] for loop in loops(built, text, "znver3", "--function", "other")] == [12]
    refused = built("annotate", "-", "--core", "znver3", "--function", "sun", stdin=text, status=2)
    assert "no function 'sun'" in refused.stderr and "sum" in refused.stderr and not refused.stdout


def test_markers_select_lines_and_make_a_fragment_a_loop(built, tmp_path):
    text = (
        "nop\n// LLVM-MCA-BEGIN a\nfadd d0, d0, d1\n// LLVM-MCA-END\nnop\n// LLVM-MCA-BEGIN\nmul x0, x0, x1\n"
    )
    assert [row["line"] for row in lines(built, text, "neoverse-v2")] == [3, 7]
    (tmp_path / "marked.s").write_text(text, encoding="utf-16")
    found = built.json("annotate", tmp_path / "marked.s", "--core", "neoverse-v2", "--summary")
    assert [(loop["first_line"], loop["cycles"]) for loop in found] == [(3, 2), (7, 2)]


def test_a_named_pipe_is_read_once(built, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_text, args=[SUM], daemon=True)
    writer.start()
    assert len(built.json("annotate", tmp_path / "pipe", "--core", "znver3")) == 6


def test_several_cores_give_loops_by_cores(built):
    text = SUM + ".L4:\nvdivps %ymm1, %ymm2, %ymm3\njne .L4\n"
    found = loops(built, text, "znver3", "--core", "skylake")
    assert [(loop["first_line"], loop["core"]) for loop in found] == [
        (4, "znver3"),
        (4, "skylake"),
        (10, "znver3"),
        (10, "skylake"),
    ]
    table = built("annotate", "-", "--core", "znver3", "--core", "skylake", "--summary", stdin=text).stdout
    assert [row.split() for row in table.splitlines()[1:4]] == [
        ["lines", "function", "znver3", "skylake"],
        ["4-7", "sum", "4", "chain", "4", "chain"],
        ["10-11", "sum", f"{found[2]['estimate']:g}", "ports", f"{found[3]['estimate']:g}", "ports"],
    ]


def test_per_divides_the_bounds(built):
    assert [loop["cycles"] for loop in loops(built, SUM * 3, "znver3", "--per", "1,8")] == [4, 0.5, 0.5]
    [loop] = loops(built, SUM, "znver3", "--per", "32")
    assert (loop["port_bound"], loop["chain_bound"], loop["per"]) == (2 / 4 / 32, 4 / 32, 32)


@pytest.mark.parametrize(
    "options, text, cause",
    [
        (["--core", "znver3"], "", "empty"),
        (["--core", "znver3"], "\x7fELF\0\0\0", "binary"),
        (["--core", "znver3"], "nop " + "x" * 100000 + "\n", "too long"),
        (["--core", "neoverse-n1"], SUM, "x86_64"),
        (["--core", "znver3", "--core", "neoverse-n1"], SUM, "only one ISA"),
        (["--core", "znver3", "--per", "0"], SUM, "--per"),
        (["--core", "znver3", "--per", "4,x"], SUM, "--per"),
        (["--core", "sifive-x280", "--vtype", "e33,m1"], "nop\n", "e33"),
        (["--core", "znver3", "--source", "nobody"], SUM, "nobody"),
        (["--core", "znver3", "second.s"], SUM, "one file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_bad_input_names_the_cause_and_prints_nothing(built, options, text, cause):
    refused = built("annotate", "-", "--json", *options, stdin=text, status=2)
    assert cause in refused.stderr and not refused.stdout


def test_without_a_core_a_database_that_lacks_this_machines_asks_for_one(perfdb, warm_cache):
    # The tests run on no RISC-V host, while any of the other shared cores may be this machine's.
    perfdb("build", "--llvm", LLVM, "--cache", warm_cache, "--core", "spacemit-x60")
    refused = perfdb("annotate", "-", "--json", stdin=SUM, status=2)
    assert "--core" in refused.stderr and not refused.stdout


def test_a_measured_latency_replaces_the_models_in_the_chain(built_copy, tmp_path):
    (tmp_path / "mine.csv").write_text("opcode,latency,rthroughput\nFMULv4f32,7,\nFDIVv4f32,,20\n")
    built_copy("import", tmp_path / "mine.csv", "--core", "neoverse-v2")
    [row] = lines(built_copy, "fmul v0.4s, v0.4s, v1.4s\n", "neoverse-v2")
    assert (row["latency"], row["rthroughput_source"]) == (7, "llvm-mca") and row[
        "latency_source"
    ] != "llvm-mca"
    assert loop_of(built_copy, "fmul v0.4s, v0.4s, v1.4s", "neoverse-v2")["chain_bound"] == 7
    assert (
        loop_of(built_copy, "fmul v0.4s, v0.4s, v1.4s", "neoverse-v2", "--source", "modeled")["chain_bound"]
        == 3
    )
    assert (
        loop_of(built_copy, "fdiv v0.4s, v1.4s, v2.4s; fdiv v3.4s, v1.4s, v2.4s", "neoverse-v2")["port_bound"]
        == 40
    )


@pytest.mark.parametrize("ends", [(1, 0), (None, None)])
@pytest.mark.parametrize("at_most, cycles", [(10, 3), (2.9, 3), (2, 0)])
def test_an_upper_bound_never_makes_a_link(built_copy, ends, at_most, cycles):
    paths = json.dumps([{"from": ends[0], "to": ends[1], "min": None, "max": at_most}])
    add_source(built_copy, "mine", 1, [
        ("neoverse-v2", "FMULv4f32", "", {"latency": at_most, "latency_min": None, "latency_paths": paths})])
    loop = loop_of(built_copy, "fmul v0.4s, v0.4s, v1.4s", "neoverse-v2")
    assert loop["chain_bound"] == cycles
    assert loop["missing_lines"]["chain"] == ([] if cycles else [2])
    assert ("Only an upper bound is known for line 2" in loop["verdict"]) == (cycles == 0)
    alone = loop_of(built_copy, "fmul v0.4s, v0.4s, v1.4s", "neoverse-v2", "--source", "mine")
    assert not alone["chain_bound"] and 2 in alone["missing_lines"]["chain"]


def test_the_sources_of_a_loops_lines_meet_on_its_ports(built_copy, tmp_path):
    (tmp_path / "skylake.csv").write_text(
        '"instruction","family","latency","throughput","uops","ports"\n'
        '"IMUL (R64, R64)","BASE","3","1.00 / 1.00","1 / 1","1*p5"\n'
        '"VDIVPD (YMM, YMM, YMM)","AVX","13","1.00 / 8.00","1 / 1","1*p0"\n'
        '"VSQRTPD (YMM, YMM)","AVX","18","1.00 / 9.00","1 / 1","1*p0"\n'
    )
    built_copy("import", tmp_path / "skylake.csv", "--core", "skylake")
    body = "imulq %rax, %rbx; vpshufb %ymm1, %ymm2, %ymm3; vpshufb %ymm1, %ymm2, %ymm4"
    loop = loop_of(built_copy, body, "skylake")
    assert (loop["port_bound"], loop["busiest_ports"]) == (3, ["p5"])
    alone = loop_of(built_copy, body, "skylake", "--source", "uops.info")
    assert (alone["port_bound"], alone["missing_lines"]["ports"]) == (1, [3, 4, 5])
    divider = loop_of(built_copy, "vdivpd %ymm1, %ymm2, %ymm3; vsqrtpd %ymm1, %ymm4", "skylake")
    assert (divider["cycles"], divider["busiest_ports"]) == (17, ["FPDivider"])


@pytest.mark.parametrize("vtype, is_doubtful", [("e32,m1", False), ("e8,mf4", True)])
def test_a_figure_that_llvm_mca_takes_from_the_wrong_class_is_marked(built, vtype, is_doubtful):
    """Both types load one register for each field, so the model has one class for them."""
    where = ["--core", "sifive-x280", "--vtype", vtype]
    [row] = built.json("query", "vlseg2e32.v v8, (a0)", *where)
    assert (row["rthroughput"], "doubtful" in (row["note"] or "")) == (32 if is_doubtful else 4, is_doubtful)
    source = "1: vlseg2e32.v v8, (a0)\nbnez a1, 1b\n"
    [loop] = built.json("annotate", "-", "--summary", *where, stdin=source)
    assert loop["cycles"] <= 4 and ("Line 1 is doubtful" in loop["verdict"]) == is_doubtful
    assert (" a? " in built("annotate", "-", *where, stdin=source).stdout) == is_doubtful
    grid = built("query", "VLSEG2E32_V", "--core", "sifive-x280").stdout
    assert "35 / 32 ?" in grid and "7 / 4 ?" not in grid and "? doubtful" in grid
