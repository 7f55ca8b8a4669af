"""The estimate and the lower bound of loops whose right answers are known, and the report of them."""

import random
import re
import shutil
import subprocess

import pytest
from conftest import LLVM, ROOT, Perfdb
from rows import add_source
from test_annotate import SUM, loop_of, loop_text, loops

CASES = ROOT / "tests" / "data" / "loops"
MORE_CORES = ["haswell", "icelake-client", "alderlake", "neoverse-n2", "cortex-a72", "apple-a11"]


@pytest.fixture(scope="module")
def more(tmp_path_factory, built_database, warm_cache):
    """The usual cores and MORE_CORES, with figures that were published for two of them."""
    folder = tmp_path_factory.mktemp("more")
    perfdb = Perfdb(folder, shutil.copyfile(built_database, folder / "more.db"))
    held = {row["name"] for row in perfdb.sql("SELECT name FROM cores")}
    if missing := [f"--core={core}" for core in MORE_CORES if core not in held]:
        perfdb("build", "--llvm", LLVM, "--cache", warm_cache, *missing)
    for core, row in ("znver3", "DIV64r,,7"), ("apple-m1", "FMLAv4f32,4,0.25"):
        (folder / f"{core}.csv").write_text(f"opcode,latency,rthroughput\n{row}\n")
        perfdb("import", folder / f"{core}.csv", "--core", core)
    return perfdb


@pytest.mark.parametrize("name, core, cycles, bottleneck", [
    ("port-groups", "icelake-client", 4, "ports"),
    ("axpy", "znver3", 4, "ports"),
    ("mov-immediate", "znver3", 2.25, "ports"),
    ("div", "znver3", 7, "ports"),
    ("m1-fmla", "apple-m1", 4, "ports"),
    ("fma-from-memory", "znver3", 6, "ports"),
    ("zero-idiom", "alderlake", 1.5, "ports"),
    ("ones-idiom", "znver3", 1, "ports"),
    ("adx", "znver3", 3, "ports"),
    ("carry-past-dec", "znver3", 8, "chain"),
    ("fused-branch", "haswell", 1, "ports"),
    ("aes-pairs", "neoverse-n2", 4, "chain"),
    ("false-dependency", "haswell", 6, "chain"),
    ("through-memory", "znver3", 9, "chain"),
    ("vector-in-memory", "znver3", 13, "chain"),
    ("cross-lane", "znver3", 6, "ports"),
    ("rept", "znver3", 24, "chain"),
])
def test_a_case_with_a_known_answer(more, name, core, cycles, bottleneck):
    [loop] = loops(more, (CASES / f"{name}.s").read_text(), core)
    assert (loop["cycles"], loop["estimate"]) == pytest.approx((cycles, cycles))
    assert loop["estimate_bottleneck"] == bottleneck


@pytest.mark.parametrize("line, cycles", [
    ("vfmadd231ps (%rdi), %ymm1, %ymm0", 4), ("vpermps (%rdi), %ymm0, %ymm0", 3), ("adcq (%rdi), %rax", 1)])
def test_a_register_input_does_not_wait_for_the_load(more, line, cycles):
    """As timed on Golden Cove, whose model gives more."""
    [row] = more.json("query", line, "--core", "alderlake")
    assert max(path["max"] for path in row["latency_paths"] if path["from"] != "address") > cycles
    loop = loop_of(more, line, "alderlake")
    assert loop["chain_bound"] == loop["limits"]["chain"] == cycles


def test_a_base_update_takes_one_cycle(more):
    [loop] = loops(more, (CASES / "post-index.s").read_text(), "cortex-a72")
    assert loop["chain_bound"] == loop["limits"]["chain"] == 1


def test_a_throughput_that_is_an_upper_bound_feeds_neither_figure(built_copy):
    add_source(built_copy, "mine", 0,
               [("znver3", "VFMADD213PDYm", "", {"rthroughput": 0.78, "rthroughput_min": None})])
    [loop] = loops(built_copy, (CASES / "fma-from-memory.s").read_text(), "znver3")
    assert (loop["cycles"], loop["estimate"]) == (6, 6)


def test_borrowed_figures_feed_the_estimate_alone(more):
    loop = loop_of(more, "fmul d0, d0, d1; fadd d0, d0, d1", "apple-a11")
    assert loop["estimate"] > 6 and (loop["cycles"], loop["port_bound"]) == (2, None)
    assert loop["other_cores"] and loop["facts_from"] == "apple-m1"
    assert "uses those of apple-m1" in loop["verdict"]


@pytest.mark.parametrize("core, body, slots", [
    ("skylake", "cmpq %rax, %rbx", 1),
    ("skylake", "cmpq $1, (%rbx)", 2),
    ("skylake", "orq %rax, %rbx", 2),
    ("znver3", "orq %rax, %rbx", 1),
    ("skylake", "addq %rax, (%rbx); cmpq %rax, %rbx", 3),
    ("skylake", "vaddps (%rax), %ymm0, %ymm1; cmpq %rax, %rbx", 2),
    ("skylake", "vaddps (%rax,%rcx), %ymm0, %ymm1; cmpq %rax, %rbx", 3),
    ("skylake", "addps (%rax,%rcx), %xmm1; cmpq %rax, %rbx", 2),
    ("skylake", "pushq %rax; addq $8, %rsp; cmpq %rax, %rbx", 4),
    ("neoverse-n1", "ldr q0, [x0, x3]; str q0, [x1, x3]", 3),
])
def test_slots_are_counted_as_the_core_counts_them(built, core, body, slots):
    table = built("annotate", "-", "--core", core, stdin=loop_text(body, core)).stdout
    assert int(re.search(r"in all, for each port +(\d+)", table)[1]) == slots


def test_intel_fuses_a_decrement_with_some_conditions_only(built):
    def width(branch):
        return loops(built, f"1:\n{'nop;' * 6} decq %rcx\n{branch} 1b\n", "skylake")[0]["width_bound"]

    assert (width("jne"), width("js"), width("jb")) == (7 / 4, 2, 2)


def test_eliminated_moves_take_a_slot_and_no_port(built):
    loop = loop_of(built, "movq %rax, %rbx; movq %rbx, %rcx; movq %rcx, %rax; " * 5 + "decq %rdi", "skylake")
    assert (loop["estimate"], loop["estimate_bottleneck"], loop["chain_bound"]) == (4, "width", 1)
    assert loop["port_loads"] == {"p0": 0.5, "p6": 0.5}
    assert loop_of(built, "movl %eax, %eax; " * 3 + "decq %rdi", "skylake")["chain_bound"] == 3


@pytest.mark.parametrize("core, body, cycles", [
    ("znver3", "addb $1, (%rdi)", 6),
    ("znver3", "addq $1, (%rdi)", 1),
    ("znver3", "addb $1, (%rdi); incq %rdi", 1),
    ("znver3", "movss (%rdi), %xmm0; movss %xmm0, (%rsi)", 0),
    ("znver3", "movss (%rdi), %xmm0; movss %xmm0, 4(%rdi); addq $4, %rdi", 9),
    ("znver3", "movss (%rdi,%rcx,4), %xmm0; movss %xmm0, 12(%rdi,%rcx,4); incq %rcx", 3),
    ("znver3", "movss 4(%rdi), %xmm0; movss %xmm0, (%rdi); addq $4, %rdi", 1),
    ("znver3", "leaq 8(%rdi), %rsi; movss (%rsi), %xmm0; movss %xmm0, 8(%rdi)", 9),
    ("znver3", "movq (%rsi), %rdi; addb $1, (%rdi); addq $8, %rsi", 1),
    ("znver3", "addb $1, table+8(%rip); addb $1, 8+table(%rip); addb $1, table(%rip)", 12),
    ("znver3", "add byte ptr [rdi + 8], 1", 6),
    ("neoverse-n1", "ldr x1, [x0]; add x1, x1, #1; str x1, [x0, #8]!", 6.5),
    ("neoverse-n1", "ldr x1, [x0], #8; add x1, x1, #1; str x1, [x0, #-8]", 1),
    ("skylake", "movq (%rax), %rax", 4),
    ("skylake", "movq (%rax), %rax; addq $8, %rax", 6),
    ("skylake", "sbbq %rax, %rax; imulq %rax, %rax; cmpq %rbx, %rcx", 4),
    ("znver3", "sbbq %rax, %rax; imulq %rax, %rax; cmpq %rbx, %rcx", 0),
    ("znver3", "imulq %rax, %rax; movb %bl, %al", 4),
    ("neoverse-n1", "aese v0.16b, v1.16b; aesmc v0.16b, v0.16b", 2),
    ("neoverse-n1", "aese v0.16b, v1.16b; nop; aesmc v0.16b, v0.16b", 4),
])
def test_the_chain_that_the_estimate_follows(built, core, body, cycles):
    assert loop_of(built, body, core)["limits"]["chain"] == cycles


def test_a_chain_runs_through_every_register_of_a_group(built):
    body = ("vsetvli t0, a0, e32, m4, ta, ma; vadd.vv v8, v16, v20; "
            "vsetvli t0, a0, e32, m1, ta, ma; vadd.vv v{}, v11, v1")
    assert loop_of(built, body.format(19), "sifive-x280")["chain_bound"] > 4
    assert loop_of(built, body.format(24), "sifive-x280")["chain_bound"] == 0


def test_the_chain_is_the_slowest_of_all_cycles(built):
    """Against running the dependencies until their rate shows."""
    choose = random.Random(2)
    bodies = [[(choose.choice(["fadd", "fmul"]), *choose.choices(range(7), k=3)) for _ in range(8)]
              for _ in range(60)]
    text = "".join(loop_text("; ".join(f"{name} d{a}, d{b}, d{c}" for name, a, b, c in body), "neoverse")
                   for body in bodies)
    for body, loop in zip(bodies, loops(built, text, "neoverse-v2"), strict=True):
        ready, ends = [0] * 7, []
        for _ in range(840):
            for name, result, left, right in body:
                ready[result] = max(ready[left], ready[right]) + {"fadd": 2, "fmul": 3}[name]
            ends.append(max(ready))
        assert loop["chain_bound"] == pytest.approx((ends[839] - ends[419]) / 420)


@pytest.mark.parametrize("core, body, cycles, words", [
    ("znver3", "; ".join(f"movq %rax, {64 * i}(%rdi)" for i in range(8)), 8, "cache lines"),
    ("znver3", "; ".join(f"movq %rax, {8 * i}(%rdi)" for i in range(8)), 4, "port store"),
    ("znver3", "movl %eax, (%rdi); movq (%rdi), %rbx", 19, "failed store forwarding"),
    ("znver3", "nop; " * 8 + "decq %rcx", 2, "instruction fetch"),
    ("skylake", "vmovups 48(%rdi), %ymm0; vmovups 112(%rdi), %ymm1", 2, "ports p2,3"),
    ("skylake", "vmovups (%rdi,%rax), %ymm0; vmovups 32(%rdi,%rax), %ymm1; vmovups %ymm0, (%rsi,%rax)",
     1.5, "p2,3"),
    ("skylake", "lock addl $1, (%rdi); decq %rcx", 18, "locked updates"),
    ("skylake", "lock; addl $1, (%rdi); decq %rcx", 18, "locked updates"),
])
def test_limits_of_the_memory_system_and_the_front_end(built, core, body, cycles, words):
    loop = loop_of(built, body, core)
    assert loop["estimate"] == cycles >= loop["cycles"] and words in loop["verdict"]


def test_a_models_worst_square_root_is_no_bound(built):
    loop = loop_of(built, "vsqrtpd %ymm1, %ymm0", "skylake")
    assert loop["cycles"] < 9 < loop["estimate"] and "depend on its operands" in loop["verdict"]


def test_a_square_root_measured_just_below_the_models_worst_replaces_it(built_copy):
    line = "vsqrtpd %ymm1, %ymm0"
    assert loop_of(built_copy, line, "znver3")["estimate"] == 9
    add_source(built_copy, "mine", 0, [("znver3", "VSQRTPDYr", "", {"rthroughput": 8.5})])
    loop = loop_of(built_copy, line, "znver3")
    assert 8 <= loop["cycles"] <= loop["estimate"] == pytest.approx(8.5)


def test_a_branch_on_a_boundary_sends_skylake_through_the_decoders(built):
    def padded(count, directive):
        body = "movq 1000(%rdi), %rax\n" * 4 + "nop\n" * count
        return loops(built, f"{directive}\n1:\n{body}jne 1b\n", "skylake")[0]

    assert "32-byte boundary" in padded(3, ".p2align 5")["verdict"]
    assert padded(3, ".p2align 5")["estimate"] > padded(3, "")["estimate"]
    assert padded(3, "")["estimate"] == padded(1, ".p2align 5")["estimate"]


def test_unrolled_code_passes_the_decoders(built):
    text = "f:\nmovabsq $0x123456789a, %rax\nmovabsq $0x123456789a, %rbx\n.globl g\ng:\naddw $1000, %cx\n"
    assert loops(built, text, "skylake") == []
    first, second = loops(built, text, "skylake", "--unrolled")
    assert (first["function"], first["estimate"], first["estimate_bottleneck"]) == ("f", 20 / 16, "front_end")
    assert first["cycles"] < 1
    assert (second["function"], second["bottleneck_lines"]) == ("g", [6]) and second["estimate"] > 3
    [loop] = loops(built, loop_text("nop; nop", "skylake"), "skylake", "--unrolled")
    assert (loop["instructions"], loop["estimate"]) == (2, 0.5)


def test_sizes_of_x86_instructions_are_the_assemblers(built):
    """Thirty-two bytes are decoded in a cycle, so beside long lines the estimate tells the size."""
    lines = ["addq $1000, %rax", "addl $1, 8(%rsp)", "movl $1, %r8d", "movb %sil, (%r13)",
             "leaq x(%rip), %rdi", "movzbl 1000(%rdi,%rcx,4), %eax", "imulq $3, %rax, %rbx",
             "cmovneq %rax, %rbx", "shlq %rax", "cltq", "paddd %xmm8, %xmm1", "addps (%rdi), %xmm1",
             "pshufb %xmm2, %xmm1", "vsubps %ymm9, %ymm1, %ymm2", "vaddps %ymm1, %ymm9, %ymm2",
             "vpshufd $1, (%rdi), %ymm2", "popcntq %rax, %rbx", "shlxq %rax, %rbx, %rcx"]
    filler = "movabsq $0x123456789a, %r15\n" * 16
    text = "".join(f"# LLVM-MCA-BEGIN\n{line}\n{filler}# LLVM-MCA-END\n" for line in lines)
    encoded = subprocess.run([LLVM / "llvm-mc", "--triple=x86_64", "--show-encoding"], input="\n".join(lines),
                             capture_output=True, text=True, check=True).stdout
    sizes = [len(found.split(",")) for found in re.findall(r"encoding: \[(.*)\]", encoded)]
    found = loops(built, text, "znver3", "--unrolled")
    assert [32 * loop["limits"]["front_end"] - 160 for loop in found] == sizes


@pytest.mark.parametrize("core, body, size", [
    ("znver3", "vaddps (%rdi,%rax,4), %ymm0, %ymm0; addq $8, %rax", 32),
    ("znver3", "movzbl (%rdi), %eax; movl %eax, (%rsi); decq %rdi; addq $4, %rsi", 4),
    ("znver3", "movq (%rax), %rax", None),
    ("neoverse-v2", "ld1w {z0.s}, p0/z, [x0, x1, lsl #2]; incw x1", 16),
    ("neoverse-v2", "ld1w {z0.s}, p0/z, [x0]; ld1w {z1.s}, p0/z, [x0, #1, mul vl]; addvl x0, x0, #2", 32),
    ("neoverse-v2", "ld1b {z0.h}, p0/z, [x0, x1]; add x1, x1, x5", 8),
    ("sifive-x280", "vsetvli t0, a1, e32, m2, ta, ma; vle32.v v8, (a0); slli t1, t0, 2; add a0, a0, t1", 128),
    ("spacemit-x60", "vsetvli t0, a1, e32, m2, ta, ma; vle32.v v8, (a0); sh2add a0, t0, a0", 64),
    ("spacemit-x60", "vl2re8.v v8, (a0); add a0, a0, a5", 64),
])
def test_per_auto_finds_the_bytes_of_an_iteration(built, core, body, size):
    loop = loop_of(built, body, core, "--per", "auto")
    assert (loop["bytes_per_iteration"], loop["per"]) == (size, size or 1)
    assert loop["estimate"] * loop["per"] == pytest.approx(loop_of(built, body, core)["estimate"])
    assert ("per byte" if size else "figures are per iteration") in loop["verdict"]


def test_the_verdict_says_what_binds_next_and_advises_only_where_it_pays(built):
    [loop] = loops(built, SUM, "znver3")
    assert (loop["bottleneck_lines"], loop["next_estimate"], loop["next_bottleneck"]) == ([4], 1, "width")
    assert "75% of the time" in loop["verdict"] and "8 accumulators" in loop["verdict"]
    tied = loop_of(built, "vaddps %ymm1, %ymm0, %ymm0; " + "; ".join(["vmovups %ymm2, (%rdi)"] * 3), "znver3")
    assert tied["accumulators"] is None and "nothing to gain" in tied["verdict"]


def test_a_loop_has_one_row_for_each_line_with_its_ports_and_chain(built):
    text = (CASES / "axpy.s").read_text() + SUM.replace("(%rdi)", "a_name_that_goes_on" * 9 + "(%rip)")
    table = built("annotate", "-", "--core", "znver3", "--core", "skylake", stdin=text).stdout.splitlines()
    assert max(map(len, table)) <= 120
    start = table.index(next(row for row in table if "slots" in row and "p4" in row))
    assert [row.split()[0] for row in table[start + 1:start + 16]] == [*map(str, range(2, 16)), "in"]
    column = table[start].index("p4")
    cells = [row[column:column + 2].strip() for row in table[start + 1:start + 16]]
    assert cells == ["", "", "1"] * 4 + ["", "", "4"]
    assert [row.split()[0] for row in table if re.match(r" *\d+ +\* +vfmadd", row)] == ["19", "19"]
    assert sum("llvm-mca" in row for row in table) == 1


def test_the_legend_names_the_other_core_and_an_optional_extension(more):
    table = more("annotate", CASES / "aes-pairs.s", "--core", "neoverse-n2", "--core", "cortex-a72").stdout
    assert re.search(r"b! llvm-mca \S+ BORROWED from cortex-a57", table) and "+  optional extension" in table


@pytest.mark.parametrize("text, lines", [
    (".rept 2; .rept 3; nop; .endr; .endr", ["nop"] * 6),
    ("n = 2\n.if n > 1\nnop\n.elseif 1\ncltq\n.else\ncltq\n.endif", ["nop"]),
    (".if 0\n.if 1\ncltq\n.endif\n.else\nnop\n.endif\n.ifdef x\ncltq\n.endif", ["nop"]),
    (".set i, 0\n.rept 2\nincl i*4(%rdi)\n.set i, i+1\n.endr", ["incl 0*4(%rdi)", "incl 1*4(%rdi)"]),
    (".irp r, 8, 9\nincq %r\\r\n.endr", ["incq %r8", "incq %r9"]),
    (".rept unknown\nnop\n.endr", [".rept unknown", "nop"]),
])
def test_repeats_and_conditions_are_carried_out(built, text, lines):
    assert [row["text"] for row in built.json("annotate", "-", "--core", "znver3", stdin=text)] == lines


@pytest.mark.parametrize("text, cause", [(".rept 2\nnop\n", "no .endr"),
                                         (".rept 1<<40\nnop\n.endr\n", "repeat")])
def test_a_block_without_an_end_is_refused(built, text, cause):
    assert cause in built("annotate", "-", "--core", "znver3", "--summary", stdin=text, status=2).stderr
