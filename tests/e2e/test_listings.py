"""Assembly as real compilers, disassemblers and debuggers print it."""

import subprocess
from collections import Counter

import pytest
from conftest import LLVM
from test_resolve import CORE_OF

SOURCE = r"""
typedef unsigned char uint8_t;
typedef short int16_t;
extern void report(const char *, double);
_Thread_local int calls;
float dot(const float *a, const float *b, long n) {
    float sum = 0;
    for (long i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}
void blend(uint8_t *restrict out, const uint8_t *a, const int16_t *b, int n) {
    for (int i = 0; i < n; i++)
        out[i] = b[i] > 0 ? (uint8_t)((a[i] * b[i]) >> 7) : a[i];
}
long mixed(long x, unsigned y, double z, _Atomic long *counter) {
    report("a; string # with // marks", z / y);
    *counter += ++calls;
    return (x << 5) / (y | 1) + (long)z + (x < -3) + __builtin_ctzl(x);
}
"""

VECTORS = {"aarch64": "-march=armv9-a", "riscv64": "-march=rv64gcv", "x86_64": "-march=haswell"}


def run(*command, stdin=""):
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def compiled(compiler, target, *options):
    command = [LLVM / "clang", f"--target={target}"] if compiler == "clang" else [f"{target}-gcc"]
    return run(*command, "-O3", "-ffast-math", "-g", "-fno-pic", "-xc", "-", *options, stdin=SOURCE)


def resolved(built, isa, text, *options):
    rows = built.json("annotate", "-", "--core", CORE_OF[isa], *options, stdin=text)
    assert [(row["text"], row["reason"]) for row in rows if not row["opcode"]] == []
    return rows


@pytest.mark.parametrize("compiler, target, options", [
    *[(compiler, f"{isa}-linux-gnu", [VECTORS[isa]]) for compiler in ("gcc", "clang") for isa in CORE_OF],
    ("gcc", "aarch64-linux-gnu", ["-fverbose-asm"]),
    ("gcc", "x86_64-linux-gnu", ["-masm=intel", "-march=skylake-avx512"]),
    ("clang", "x86_64-linux-gnu", ["-masm=intel", "-march=znver4"]),
    ("clang", "aarch64-apple-macos11", []),
])
def test_compiler_output(built, compiler, target, options):
    isa = target.split("-")[0]
    text = compiled(compiler, target, *options, "-S", "-o-")
    instructions = [number for number, line in enumerate(text.split("\n"), 1)
                    if line[:1] == "\t" and line[1:2].isalpha()]
    assert sorted({row["line"] for row in resolved(built, isa, text)}) == instructions
    function = resolved(built, isa, text, "--function", "_dot" if "apple" in target else "dot")
    assert 5 < len(function) < len(instructions) and function[0]["line"] == instructions[0]


@pytest.mark.parametrize("isa", CORE_OF)
def test_every_disassembly_of_one_object_has_the_same_forms(built, tmp_path, isa):
    source = tmp_path / "kernels.c"
    source.write_text(SOURCE)
    target = tmp_path / "kernels.o"
    run(f"{isa}-linux-gnu-gcc", "-O3", "-g", "-fno-pic", VECTORS[isa], "-c", source, "-o", target)
    gnu, llvm = f"{isa}-linux-gnu-objdump", LLVM / "llvm-objdump"
    commands = [
        [gnu, "-dr"], [gnu, "-dwr", "--no-show-raw-insn"], [gnu, "-dSl"], [gnu, "-d", "--visualize-jumps"],
        [gnu, "-d", "--prefix-addresses"], [gnu, "-d", "--disassembler-color=on"],
        [llvm, "-dr"], [llvm, "-dSl"], [llvm, "-d", "--no-leading-addr"],
        *([[gnu, "-dMintel"], [llvm, "-dMintel"]] if isa == "x86_64" else [[gnu, "-dMno-aliases"]])]
    counts = []
    for command in commands:
        rows = resolved(built, isa, run(*command, target))
        # llvm-objdump gives `lock` a line of its own, and LLVM has two opcodes for `nop` and `hint #0`.
        counts.append(Counter((row["opcode"], row["variant"]) for row in rows
                              if row["opcode"] not in ("LOCK_PREFIX", "NOP", "HINT")))
        assert counts[-1] == counts[0], command
    assert counts[0].total() > 50


def test_gdb(built, tmp_path):
    isa = run("uname", "-m").strip()
    target = tmp_path / "kernels.o"
    compiled("gcc", f"{isa}-linux-gnu", "-c", "-o", target)
    expected = resolved(built, isa, run("objdump", "-d", target), "--function", "dot")
    for flags in ("", "/r", "/s"):
        text = run("gdb", "-nx", "-batch", "-ex", f"disassemble {flags} dot", target)
        opcodes = [row["opcode"] for row in resolved(built, isa, text, "--function", "dot")]
        assert len(opcodes) > 10 and opcodes == [row["opcode"] for row in expected][:len(opcodes)]


def test_demangled_names_as_compiler_explorer_shows_them(built):
    source = """
        namespace n { template <class A, class B> struct Pair {
            static int count; Pair(A, B); virtual ~Pair() {} }; }
        int *made(long size) { n::Pair<int, long> pair(1, size); pair.count++; return new int[size]; }
    """
    for isa, options in (("x86_64", ["-masm=intel"]), ("x86_64", []), ("aarch64", []), ("riscv64", [])):
        mangled = run(LLVM / "clang", f"--target={isa}-linux-gnu", "-O1", *options, "-xc++", "-", "-S", "-o-",
                      stdin=source)
        lines = [line for line in run("c++filt", stdin=mangled).splitlines() if not line.startswith("\t.")]
        assert "n::Pair<int, long>" in "".join(lines)
        assert ([row["opcode"] for row in resolved(built, isa, "\n".join(lines))]
                == [row["opcode"] for row in resolved(built, isa, mangled)])


@pytest.mark.parametrize("encoding, newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_files_as_people_save_them(built, tmp_path, encoding, newline):
    """The file is several times the reader's buffer, so that lines and line ends straddle its edges."""
    path = tmp_path / "saved.s"
    path.write_bytes((f"fadd s0, s1, s2 // \u00b5{'.' * 240}{newline}" * 1500).encode(encoding))
    rows = built.json("annotate", path, "--core", "neoverse-v2")
    assert [(row["line"], row["opcode"]) for row in rows] == [(line, "FADDSrr") for line in range(1, 1501)]


@pytest.mark.parametrize("contents, cause", [
    (b"\x7fELF\x02\x01\x01\x00", "binary file"),
    (b"", "is empty"),
    (b"\t.text\nf:\n", "no instructions"),
    (b"nop\n" + b"x" * 1_000_000, "line 2 is too long"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_input_is_named(built, tmp_path, contents, cause):
    path = tmp_path / "bad.s"
    path.write_bytes(contents)
    assert cause in built("annotate", path, "--core", "neoverse-v2", status=2).stderr


@pytest.mark.parametrize("written_for", CORE_OF)
def test_another_isas_assembly_is_named(built, written_for):
    text = compiled("gcc", f"{written_for}-linux-gnu", "-S", "-o-")
    for isa in CORE_OF.keys() - {written_for}:
        done = built("annotate", "-", "--core", CORE_OF[isa], stdin=text, status=2)
        assert f"looks like {written_for} assembly" in done.stderr and done.stdout == ""
