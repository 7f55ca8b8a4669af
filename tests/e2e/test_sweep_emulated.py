"""The AArch64 and RISC-V loops under qemu-user: they run, and chain as meant. Nothing is timed."""

import signal
import subprocess
from collections import namedtuple

import pytest

from conftest import LLVM, PROGRAM
from rig import rig_for

ITERATIONS = 3
CORES = {"aarch64": "neoverse-v2", "riscv64": "sifive-x280"}
CPUS = {"aarch64": "max", "riscv64": "rv64,v=true,vext_spec=v1.0,vlen=256,Zfh=true"}
Loop = namedtuple("Loop", "opcode variant asm source result instances signal changed")


def emulate(isa, file, count):
    """A line for each loop. QEMU 7.2 aborts on a few vector conversions, which count as SIGILL."""
    lines = []
    while True:
        done = rig_for(isa).run("run_loops", file, len(lines), *["count"] * count, cpu=CPUS[isa], status=None)
        lines += done.stdout.splitlines()
        if done.returncode == 0:
            return lines
        assert "decode_save_opc: Assertion" in done.stderr, done.stderr
        lines.append(str(int(signal.SIGILL)))


def run_loops(built, folder, isa, *globs, every=1, count=False):
    """The loops with what each did, and the forms that have a gap."""
    file = folder / "loops"
    written = subprocess.run(
        [PROGRAM.parent / "tests" / "write_loops", built.database, isa, CORES[isa], str(every), file, *globs],
        capture_output=True, text=True, env={**built.environment, "PERFDB_TEST_LLVM": str(LLVM)})
    assert written.returncode == 0, written.stderr
    lines = [line.split("\t") for line in written.stdout.splitlines()]
    ran = emulate(isa, file, count)
    loops = []
    for line, outcome in zip((line for line in lines if line[0] == "loop"), ran, strict=True):
        number, *changed = map(int, outcome.split())
        loops.append(Loop(*line[1:6], int(line[6]) * ITERATIONS, number, changed))
    return loops, [line[1:] for line in lines if line[0] == "gap"]


@pytest.mark.parametrize("isa, every", [("aarch64", 17), ("riscv64", 41)])
def test_a_sample_of_all_forms_runs_without_a_fault(built, tmp_path, isa, every):
    loops, gaps = run_loops(built, tmp_path, isa, every=every)
    forms = {(loop.opcode, loop.variant) for loop in loops}
    assert len(forms) > 200 and len(gaps) < len(forms) / 10
    assert [loop for loop in loops if loop.signal not in (0, signal.SIGILL)] == []
    # The emulator lacks a few extensions.
    assert len({loop[:2] for loop in loops if loop.signal}) < len(forms) / 10


@pytest.mark.parametrize("isa, opcode, variant", [
    ("aarch64", "ADDXrs", ""), ("aarch64", "ADDv2i64", ""), ("aarch64", "ADD_ZZZ_D", ""),
    ("riscv64", "ADD", ""), ("riscv64", "VADD_VV", "e64,m1"), ("riscv64", "VADD_VV", "e64,m8"),
    ("riscv64", "VADD_VV", "e64,m4,masked"),
])
def test_a_chain_adds_up_every_instance_and_a_throughput_loop_none(built, tmp_path, isa, opcode, variant):
    loops, _ = run_loops(built, tmp_path, isa, opcode, count=True)
    loops = [loop for loop in loops if loop.variant == variant]
    chains = [loop for loop in loops if (loop.source, loop.result) in (("1", "0"), ("2", "0"))]
    assert len(chains) == 2
    for chain in chains:
        assert max(chain.changed) == 1 + chain.instances, chain
    plain, = [loop for loop in loops if loop.result == "plain"]
    assert set(plain.changed) == {2}


def test_tied_registers_take_turns(built, tmp_path):
    loops = run_loops(built, tmp_path, "aarch64", "SADALPv4i32_v2i64", count=True)[0]
    plain, = [loop for loop in loops if loop.result == "plain"]
    assert len(plain.changed) >= 16 and set(plain.changed) == {1 + plain.instances // len(plain.changed)}
    tied, = [loop for loop in loops if (loop.source, loop.result) == ("0", "0")]
    assert tied.changed == [1 + tied.instances]


@pytest.mark.parametrize("isa, opcode", [("aarch64", "LDRXui"), ("aarch64", "LDPQpost"), ("riscv64", "LD")])
def test_addresses_stay_in_the_buffer(built, tmp_path, isa, opcode):
    loops = run_loops(built, tmp_path, isa, opcode)[0]
    assert any(loop.source == '"address"' for loop in loops)
    assert all(loop.signal == 0 and max(loop.changed, default=0) < 4096 for loop in loops)
