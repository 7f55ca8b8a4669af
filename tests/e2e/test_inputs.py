"""What annotate and time take beside plain assembly: binaries, C, macros, profiles and other listings."""

import os
import platform
import shutil
import signal
import subprocess
import time

import pytest
from conftest import LLVM, ROOT
from test_resolve import CORE_OF

LISTINGS = ROOT / "tests" / "data" / "listings"
HOST = {"arm64": "aarch64"}.get(platform.machine(), platform.machine())

# The loops are on lines 2 and 6. The call makes the RISC-V assembler leave the second's branch to the linker.
KERNELS = """namespace ns { template <class T> T sum(const T *p, long n) { T s = 0;
    for (long i = 0; i < n; i++)
        s += p[i];
    return s; } template float sum<float>(const float *, long); }
extern "C" { void use(int); void each(const int *p, int n) {
    for (int i = 0; i < n; i++)
        use(p[i]);
} }
"""


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout


def loops(perfdb, path, core, *options, **settings):
    return perfdb.json("annotate", path, "--core", core, "--summary", *options, **settings)


def saved(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    """KERNELS for a target, with debug information."""
    folder = tmp_path_factory.mktemp("objects")
    source = saved(folder, "kernels.cpp", KERNELS)

    def make(target):
        path = folder / f"{target}.o"
        if not path.exists():
            run(LLVM / "clang", f"--target={target}", "-O1", "-gdwarf", "-c", source, "-o", path)
        return path
    return make


@pytest.fixture
def toolless(tmp_path):
    """Options and an environment under which no program is found."""
    (tmp_path / "empty").mkdir()
    return ["--llvm", tmp_path / "empty"], {"PATH": str(tmp_path / "empty"), "CC": ""}


@pytest.mark.parametrize("target", [*(f"{isa}-linux-gnu" for isa in CORE_OF), "aarch64-apple-macos11",
                                    "x86_64-apple-macos11", "x86_64-windows-msvc", "aarch64-windows-msvc"])
def test_an_objects_loops_have_their_function_address_and_source_line(built, objects, target):
    core = CORE_OF[target.split("-")[0]]
    found = {loop["source_line"]: loop for loop in loops(built, objects(target), core)}
    assert sorted(found) == [2, 6]
    assert "ns::sum<float>" in found[2]["function"] and found[6]["function"].endswith("each")
    for loop in found.values():
        assert loop["source_file"].endswith("kernels.cpp") and int(loop["address"], 16) > 0
        assert loop["instructions"] >= 3 and loop["estimate"] > 0 and "objdump" in loop["made_by"]


def test_binutils_serve_where_llvm_is_missing(built, objects, toolless):
    for isa in CORE_OF:
        fields = [[(loop["function"], loop["address"], loop["source_line"], loop["estimate"])
                   for loop in loops(built, objects(f"{isa}-linux-gnu"), CORE_OF[isa], *options)]
                  for options in ([], toolless[0])]
        assert len(fields[0]) == 2 and fields[0] == fields[1]
    done = built("annotate", objects("x86_64-linux-gnu"), "--core", "znver3", *toolless[0], env=toolless[1],
                 status=3)
    assert "no llvm-objdump or objdump" in done.stderr


def test_archives_and_universal_files(built, objects, tmp_path):
    twin = shutil.copy(objects("riscv64-linux-gnu"), tmp_path / "twin.o")
    run(LLVM / "llvm-ar", "rc", tmp_path / "lib.a", objects("riscv64-linux-gnu"), twin)
    found = loops(built, tmp_path / "lib.a", "sifive-x280", "--function", "each")
    assert [(loop["order"], loop["source_line"]) for loop in found] == [(1, 6), (2, 6)]
    run(LLVM / "llvm-lipo", "-create", objects("aarch64-apple-macos11"), objects("x86_64-apple-macos11"),
        "-output", tmp_path / "fat")
    for core in "apple-m1", "znver3":
        [loop] = loops(built, tmp_path / "fat", core, "--function", "each")
        assert loop["function"] == "_each"


def test_a_stripped_librarys_unnamed_loops_get_no_neighbours_name(built, tmp_path):
    """The library is large enough for --function to disassemble only a stretch of it."""
    source = saved(tmp_path, "lib.s", """
        .globl shown, alias; .type shown, @function; .type alias, @function
        shown: alias: xor %eax, %eax
        again: dec %rdi; jnz again; ret
        .size shown, . - shown; .size alias, . - alias
        hidden: imul %rax, %rax; dec %rdi; jnz hidden; ret
        .data; .fill 300000, 1, 1
    """)
    for name, strip in ("full.so", []), ("stripped.so", ["-s"]):
        run(LLVM / "clang", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "-shared", "-nostdlib", *strip,
            source, "-o", tmp_path / name)
        names = [loop["function"] for loop in loops(built, tmp_path / name, "znver3")]
        assert names[0] in ("shown", "alias") and names[1:] == [None if strip else "hidden"]
        for function in "shown", "alias":
            assert len(loops(built, tmp_path / name, "znver3", "--function", function)) == 1
    [top] = built.json("annotate", tmp_path / "stripped.so", "--core", "znver3", "--top", "1")
    assert top["cycles"] == 3
    table = built("annotate", tmp_path / "stripped.so", "--core", "znver3", "--top", "1").stdout
    assert "These are 1 of 2 loops" in table and table.count("Loop at") == 1 and top["address"] in table


def test_a_function_goes_by_any_of_its_names(built, objects, tmp_path):
    assembly = tmp_path / "kernels.s"
    run(LLVM / "clang", "--target=x86_64-linux-gnu", "-O1", "-S", saved(tmp_path, "k.cpp", KERNELS),
        "-o", assembly)
    mangled = "_ZN2ns3sumIfEET_PKS1_l"
    whole = "float ns::sum<float>(float const*, long)"
    for name in "sum", "ns::sum", "ns::sum<float>", whole, "ns::s*", mangled:
        [loop] = loops(built, assembly, "znver3", "--function", name)
        assert loop["function"] == mangled
    assert len(loops(built, objects("x86_64-linux-gnu"), "znver3", "--function", mangled)) == 1
    for name in "um", "ns", "float", "x*":
        assert "has no function" in built("annotate", assembly, "--core", "znver3", "--function", name,
                                          status=2).stderr


def test_binaries_that_cannot_be_read_say_why(built, objects, tmp_path):
    source = saved(tmp_path, "data.c", "int x = 1;")
    run(LLVM / "clang", "--target=x86_64-linux-gnu", "-c", source, "-o", tmp_path / "data.o")
    run(LLVM / "clang", "--target=i386-linux-gnu", "-c", source, "-o", tmp_path / "old.o")
    run(LLVM / "clang", "-flto", "-c", source, "-o", tmp_path / "lto.o")
    (tmp_path / "cut.o").write_bytes(objects("x86_64-linux-gnu").read_bytes()[:200])
    for path, cause in [(objects("aarch64-linux-gnu"), "has aarch64 code"), ("data.o", "no machine code"),
                        ("old.o", "elf32-i386"), ("lto.o", "bitcode"), ("cut.o", "cannot be disassembled")]:
        assert cause in built("annotate", tmp_path / path, "--core", "znver3", status=2).stderr


def test_one_source_is_compiled_for_each_core(built):
    cores = ["znver3", "neoverse-v2", "sifive-x280"]
    options = [ROOT / "examples" / "dot.c", *(f"--core={core}" for core in cores), "--cflags=-O3 -ffast-math"]
    found = built.json("annotate", *options, "--summary", env={"CC": ""})
    assert {loop["core"] for loop in found} == set(cores)
    assert {(loop["function"], loop["source_line"]) for loop in found} == {("dot", 6)}
    assert all(f"={loop['core']} -O3 -ffast-math" in loop["made_by"] for loop in found)
    table = built("annotate", *options, env={"CC": ""}).stdout
    assert "vfmadd" in table and "fmla" in table and "vfmacc" in table
    assert " dot.c:6 " in table and "--per auto" in table


def test_names_and_flags_meet_no_shell(built, tmp_path):
    name = "-a b;$(touch hit)'.c"
    saved(tmp_path, name, "long f(long n, TYPE x) { while (n--) x *= x; return x + sizeof TEXT; }")
    flags = """-DTYPE='unsigned long' -DTEXT=\\"`touch\\ hit`\\" """
    done = subprocess.run(built.command("annotate", "--core=znver3", "--cflags", flags, "--", name),
                          cwd=tmp_path, env=built.environment, capture_output=True, text=True)
    assert done.returncode == 0 and "imul" in done.stdout, done.stderr
    assert not (tmp_path / "hit").exists()
    assert "has no partner" in built("annotate", tmp_path / name, "--core=znver3", "--cflags=-DA='b",
                                     status=2).stderr


def test_a_compilers_errors_are_shown_as_they_are(built, tmp_path, toolless):
    source = saved(tmp_path, "bad.c", "int f(void) {\n    return missing;\n}\n")
    own = subprocess.run([LLVM / "clang", "-fsyntax-only", source], capture_output=True, text=True).stderr
    done = built("annotate", source, "--core", "sifive-x280", "--llvm", LLVM, status=2)
    assert done.stderr.startswith(own) and "does not compile for sifive-x280" in done.stderr
    assert not done.stdout
    assert "no compiler" in built("annotate", source, "--core", "znver3", *toolless[0], env=toolless[1],
                                  status=3).stderr


def stand_in_clang(folder, script):
    saved(folder, "clang", "#!/bin/sh\n" + script).chmod(0o755)
    return ["annotate", ROOT / "examples" / "dot.c", "--core=sifive-x280", "--llvm", folder]


def test_endless_output_names_the_limit(built, tmp_path):
    assert "limit is 256 MiB" in built(*stand_in_clang(tmp_path, "exec yes"), status=2).stderr


def test_an_interrupt_ends_the_compiler(built, tmp_path):
    command = stand_in_clang(tmp_path, 'echo $$ >"$HOME/new"; mv "$HOME/new" "$HOME/pid"; exec sleep 60')
    with subprocess.Popen(built.command(*command), env=built.environment) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_cc_is_this_machines_compiler(built):
    core = "skylake" if HOST == "x86_64" else "neoverse-n1"
    found = loops(built, ROOT / "examples" / "dot.c", core, env={"CC": "gcc -fno-tree-vectorize"})
    assert [(loop["source_line"], loop["made_by"].split()[0]) for loop in found] == [(6, "gcc")]


MACROS = """#include "count.h"
#define ACC v4
src .req x1
.macro twice reg
    fadd \\reg\\().4s, \\reg\\().4s, v5.4s
    fadd \\reg\\().4s, \\reg\\().4s, v6.4s
.endm
plain:
1:  subs x2, x2, #1
    b.ne 1b
    ret
unrolled:
1:  ldr q5, [src], #16
    .rept COUNT
    twice ACC
    .endr
#if COUNT > 100
    nop
#endif
    subs x2, x2, #1
    b.ne 1b
    ret
"""


def test_macros_are_expanded_by_the_assembler(built, tmp_path, toolless):
    saved(tmp_path, "count.h", "#ifndef COUNT\n#define COUNT 3\n#endif\n")
    source = saved(tmp_path, "macros.S", MACROS)
    for options, count in ([], 3), (["--cflags=-DCOUNT=5"], 5), (toolless[0], 3):
        loop = loops(built, source, "neoverse-n1", *options)[1]
        assert [loop[name] for name in ("function", "first_line", "last_line")] == ["unrolled", 13, 21]
        assert (loop["instructions"], loop["cycles"]) == (3 + 2 * count, 4 * count)


def test_a_comment_that_quotes_objdump_hides_no_marker(built, tmp_path):
    text = ("// a.o:     file format elf64-littleaarch64\nnop\n"
            "// LLVM-MCA-BEGIN\nmul x0, x0, x0\n// LLVM-MCA-END\n")
    rows = built.json("annotate", saved(tmp_path, "quoted.s", text), "--core", "neoverse-n1")
    assert [row["line"] for row in rows] == [4]


@pytest.mark.parametrize("odd", ["mul x0, x0, x0\r\n", "mul x0, x0, x0\r",
                                 "\x1b[33mmul\x1b[0m x0,\xa0x0, x0\n"])
def test_an_odd_line_far_into_a_plain_file_reads_like_a_clean_one(built, tmp_path, odd):
    text = "add x1, x1, x2\n" * 20000 + odd + "sub x1, x1, x2\n"
    rows = built.json("annotate", saved(tmp_path, "long.s", text), "--core", "neoverse-n1")
    assert [(row["line"], row["opcode"]) for row in rows[-2:]] == [(20001, "MADDXrrr"), (20002, "SUBXrs")]


@pytest.mark.parametrize("cause", ["no compiler", "count.h"])
def test_a_loop_whose_macros_are_not_expanded_has_no_figure(built, tmp_path, toolless, cause):
    options, env = toolless if cause == "no compiler" else ([], None)
    command = ["annotate", saved(tmp_path, "macros.S", MACROS), "--core=neoverse-n1", "--summary", *options]
    assert cause in built(*command, env=env).stderr
    plain, unrolled = built.json(*command, env=env)
    assert plain["cycles"] == 1 and "line 14" in unrolled["reason"]
    for name in "cycles", "estimate", "port_bound", "width_bound", "chain_bound", "limits":
        assert unrolled[name] is None


def test_aliases_and_constants_need_no_tool(built, toolless):
    options, env = toolless
    [loop] = loops(built, LISTINGS / "req.s", "neoverse-n1", *options, env=env)
    assert (loop["chain_bound"], loop["missing_lines"]["ports"], loop["address"]) == (2, [], None)
    text = ".equ SMALL, 4\nLARGE = SMALL * 100\nadd $SMALL, %ebx\nadd $LARGE, %ebx\n"
    rows = built.json("annotate", "-", "--core", "znver3", *options, stdin=text, env=env)
    assert [row["opcode"] for row in rows] == ["ADD32ri8", "ADD32ri"]


NASM = """%macro SQUARE 1
    imul %1, %1
%endmacro
section .text
global power
power:
    jmp .loop
.loop:
%rep 4
    SQUARE rax
%endrep
    dec rdi
    jnz .loop
    ret
"""


def test_nasm(built, tmp_path, toolless):
    source = saved(tmp_path, "power.asm", NASM)
    [loop] = loops(built, source, "znver3", "--function", "power", env={"TMPDIR": str(tmp_path / "empty")})
    assert (loop["function"], loop["cycles"], loop["source_line"]) == ("power", 12, 13)
    assert not os.listdir(tmp_path / "empty")
    run("nasm", "-f", "elf64", source, "-o", tmp_path / "power.o")
    [loop] = loops(built, "-", "znver3", "--function", "power",
                   stdin=run(LLVM / "llvm-objdump", "-d", tmp_path / "power.o"))
    assert loop["cycles"] == 12
    [loop] = loops(built, source, "znver3", *toolless[0], env=toolless[1])
    assert (loop["function"], loop["cycles"]) == ("power", None)


def test_msvc(built):
    rows = built.json("annotate", LISTINGS / "msvc.asm", "--core", "znver3", "--function", "scale")
    assert len(rows) == 14 and all(row["opcode"] for row in rows)
    assert [row["opcode"] for row in rows if row["line"] in (26, 27, 32)] == ["LEA64r", "AND32ri", "RET64"]
    assert rows == built.json("annotate", LISTINGS / "msvc.asm", "--core", "znver3")
    assert [loop["source_line"] for loop in loops(built, LISTINGS / "msvc.asm", "znver3")] == [4]


def test_rust_otool_and_go(built):
    rows = built.json("annotate", LISTINGS / "rust.s", "--core", "znver3", "--function", "add_assign")
    assert [row["opcode"] for row in rows[2:4]] == ["LEA64r", "CALL64m"] and len(rows) == 7
    [loop] = loops(built, LISTINGS / "otool.txt", "apple-m1", "--function", "mix")
    assert (loop["function"], loop["address"], loop["instructions"]) == ("_mix", "0x14", 4)
    [loop] = loops(built, LISTINGS / "go-objdump.txt", "znver3", "--function", "total")
    assert [loop[name] for name in ("function", "source_file", "source_line", "cycles")] == [
        "main.total", "main.go", 5, 3]
    without_column = "".join(line.split("//")[0] + "\n" for line in (LISTINGS / "go-objdump.txt").open())
    for text in (LISTINGS / "go-source.s").read_text(), without_column:
        assert "go tool objdump -gnu" in built("annotate", "-", "--core=znver3", stdin=text, status=2).stderr


def test_rusts_older_names_and_an_older_objdumps_jump(built, tmp_path):
    name = "_ZN41_$LT$r..A$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE"
    run(LLVM / "llvm-mc", "--triple=x86_64", "--filetype=obj", "-o", tmp_path / "r.o",
        saved(tmp_path, "r.s", f'"{name}": 1: dec %rdi; jne 1b'))
    assert loops(built, tmp_path / "r.o", "znver3")[0]["function"] == "<r::A as core::fmt::Debug>::fmt"
    rows = built.json("annotate", "-", "--core", "znver3", stdin="jmpq 401000 <f>\njmpq *%rax")
    assert [row["opcode"] for row in rows] == ["JMP_1", "JMP64r"]


def profile(heading, *functions):
    """Each function is its samples, and the percentages of its loops."""
    text = ""
    for number, (samples, *percentages) in enumerate(functions, 1):
        text += heading.format(samples) + f"\n         : 5    {number << 12:016x} <f{number}>:\n"
        for place, percent in enumerate(percentages):
            at = (number << 12) + 16 * place
            text += (f"  {percent - 1:6.2f} :   {at:x}:   dec    %rdi\n"
                     f"    1.00 :   {at + 3:x}:   jne    {at:x} <f{number}+0x0> // p.c:{place + 1}\n")
    return text


@pytest.mark.parametrize("heading, order, samples", [
    (" Percent |\tSource code & Disassembly of p for cycles ({} samples, percent: local period)",
     [80, 99, 20], [800, 297, 200]),
    (" Percent |\tSource code & Disassembly of p for cycles ({} samples, percent: global period)",
     [99, 80, 20], [None] * 3),
    ("Samples: 1K of event 'cycles', 4000 Hz, Event count (approx.): 9, [percent: local period]",
     [80, 20, 99], [None] * 3),
])
def test_a_profiles_hottest_loops_come_first(built, heading, order, samples):
    text = profile(heading, (1000, 20, 80), (300, 99))
    found = loops(built, "-", "znver3", stdin=text)
    assert [(loop["sample_percent"], loop["samples"]) for loop in found] == list(zip(order, samples))
    assert [loop["source_line"] for loop in found if loop["sample_percent"] == 80] == [2]
    assert loops(built, "-", "znver3", "--top", "2", stdin=text) == found[:2]
    table = built("annotate", "-", "--core", "znver3", "--summary", stdin=text).stdout
    assert [line.split("%")[0][-4:] for line in table.splitlines() if line.startswith("Loop at")] == [
        f"{percent}.0" for percent in order]
    assert built.json("annotate", "-", "--core", "znver3", stdin=text)[0]["sample_percent"] == 19
    assert "79.00%" in built("annotate", "-", "--core", "znver3", stdin=text).stdout


@pytest.mark.parametrize("count", [20_001, 90_000])
def test_a_loop_past_the_limit_names_it(built, count):
    text = f"f:\n.L1:\n.rept {count}\nnop\n.endr\njne .L1\n"
    table = built("annotate", "-", "--core", "znver3", "--summary", stdin=text).stdout
    assert "line 6" in table and "limit of 20000 instructions" in table and "No loop found" not in table
    done = built("annotate", "-", "--core", "znver3", "--summary", "--json", stdin=text)
    assert "limit of 20000" in done.stderr and done.stdout == "[]\n"


def test_time_takes_the_same_files(built, tmp_path):
    source = saved(tmp_path, "k.c", """
        long light(long n, long x) { do { x += n; __asm__("" : "+r"(x)); } while (--n); return x; }
        long heavy(long n, long x) { do { x *= x; x *= x; __asm__("" : "+r"(x)); } while (--n); return x; }
    """)
    run(LLVM / "clang", "-O1", "-g", "-c", source, "-o", tmp_path / "k.o")
    masm = saved(tmp_path, "masm.asm", "f PROC\nagain:\nREPT 8\nnop\nENDM\n"
                 + ("jne" if HOST == "x86_64" else "b.ne") + " again\nf ENDP\n")
    options = ["--core", CORE_OF[HOST], "--cflags=-O1"]
    rows = built.json("time", source, tmp_path / "k.o", *options, "--top", "2", status=None, env={"CC": ""})
    assert [(row["function"], row["source_line"], bool(row["address"])) for row in rows] == [
        ("heavy", 3, False), ("heavy", 3, True)]
    assert all(row["status"] == "busy" or row["measured"] > 3 for row in rows)
    [row] = built.json("time", masm, *options, status=1)
    assert (row["status"], row["reason"]) == ("refused", "only an assembler can expand line 3")
