"""Builds measure/ for other ISAs and systems (tests/rig), and runs it under qemu-user."""

import fcntl
import functools
import json
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

from conftest import LLVM, ROOT

# Apart from the program's build folder, so that builds with other compilers or sanitizers share it.
FOLDER = Path(os.environ.get("PERFDB_TEST_RIG", ROOT / "build" / "rig"))


def tool(name):
    path = shutil.which(name)
    assert path, f"{name} is missing; run `scripts/install-packages test`"
    return path


def build(name, *settings):
    """Builds tests/rig with these CMake settings, once for all workers, and gives its folder."""
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    steps = (["cmake", "-S", ROOT / "tests" / "rig", "-B", folder, *(f"-D{setting}" for setting in settings)],
             ["cmake", "--build", folder, "--parallel", str(os.cpu_count())])
    environment = {key: value for key, value in os.environ.items() if key not in ("CFLAGS", "LDFLAGS")}
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for step in steps:
            done = subprocess.run(step, capture_output=True, text=True, env=environment)
            assert done.returncode == 0, done.stdout + done.stderr
    return folder


class Rig:
    """The Linux build for one ISA. On a host of that ISA the same compiler name is the native gcc."""

    def __init__(self, isa):
        self.isa = isa
        self.folder = build(isa, "CMAKE_SYSTEM_NAME=Linux", f"CMAKE_SYSTEM_PROCESSOR={isa}",
                            f"CMAKE_C_COMPILER={tool(f'{isa}-linux-gnu-gcc')}")

    def run(self, program, *arguments, cpu="max", env=None, status=0):
        """Runs a program of this build. `env` is for the guest alone."""
        command = [tool(f"qemu-{self.isa}"), "-cpu", cpu]
        if platform.machine() != self.isa:
            command += ["-L", f"/usr/{self.isa}-linux-gnu"]
        for name, value in (env or {}).items():
            command += ["-E", f"{name}={value}"]
        done = subprocess.run([*command, self.folder / program, *map(str, arguments)],
                              capture_output=True, text=True, timeout=600)
        assert status in (None, done.returncode), done.stderr
        return done

    def suite(self, *arguments, **options):
        """The result file of a suite that passed its own checks."""
        return json.loads(self.run("run_suite", *arguments, **options).stdout)


@functools.cache
def rig_for(isa):
    return Rig(isa)


def opcodes_by_llvm(rows):
    """What llvm-mc calls the `asm` of these instruction rows, which are of one ISA."""
    shown = subprocess.run([LLVM / "llvm-mc", f"-triple={rows[0]['isa']}", "--show-inst"], check=True,
                           input="\n".join(row["asm"] for row in rows), capture_output=True, text=True)
    return re.findall(r"<MCInst #\d+ (\w+)", shown.stdout)
