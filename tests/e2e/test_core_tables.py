"""The tables in cores/ against the CPUs and scheduling models of the real LLVM."""

import re
import subprocess
from collections import defaultdict

import pytest
from conftest import LLVM, ROOT

PROBES = {"aarch64": "add x0, x1, x2", "riscv64": "add a0, a1, a2", "x86_64": "addq %rax, %rbx"}


def table(name, isa):
    lines = (ROOT / "cores" / name).read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")][1:] for line in lines if line.startswith(isa)]


def run(tool, isa, cpu, *arguments):
    triple = "--mtriple" if tool == "llvm-mca" else "--triple"
    command = [LLVM / tool, f"{triple}={isa}", f"--mcpu={cpu}", *arguments]
    return subprocess.run(command, input=PROBES[isa], capture_output=True, text=True, timeout=300)


def resources(isa, cpu):
    """The names of the model's ports, which no two models share; empty without a model."""
    wide = ["--mattr=+64bit"] if isa == "riscv64" else []  # for names that only tune, such as generic-ooo
    report = run("llvm-mca", isa, cpu, "--instruction-tables", *wide).stdout
    return tuple(re.findall(r"^\[[\d.]+\] +- (\S+)", report, re.MULTILINE))


@pytest.mark.parametrize("isa", PROBES)
def test_every_cpu_is_named_and_every_model_has_one_owner(isa):
    listing = run("llvm-mc", isa, "help").stderr
    cpus = set(re.findall(r"(\S+) +- Select the \S+ processor", listing))
    names = {row[0]: row[1] for row in table("names.txt", isa)}
    assert set(names) <= cpus
    if isa == "x86_64":
        assert cpus <= set((ROOT / "cores" / "x86_cores.txt").read_text().split())
    else:
        # llvm-mc refuses a 32-bit CPU.
        assert [cpu for cpu in cpus - set(names) if run("llvm-mc", isa, cpu).returncode == 0] == ["generic"]

    ports = {name: resources(isa, name) for name in names}
    owned = defaultdict(set)
    for owner, model, _ in table("models.txt", isa):
        owned[ports[owner]].add(model)
    assert set(owned) == set(ports.values()) - {()}
    assert [models for models in owned.values() if len(models) > 1] == []
    assert [name for name, same in names.items() if same and ports[name] != ports[same]] == []
