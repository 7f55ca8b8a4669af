"""Kills commands, fills their disk and fails their allocations, and checks what is left each time.

A killed writer leaves a sound database with every earlier row and no process, and the same command then
finishes and leaves no temporary file. A command that is refused a write or memory either gives its usual
result, or says so with exit status 3 and changes nothing. It needs a build with -DPERFDB_TESTS=ON.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from fault_cases import Case, Site, Trial
from targets import Target, report

PATIENCE_SECONDS = 900
ORPHAN_SECONDS = 60
# How libcurl and pthread_create report a failed allocation of their own.
MEMORY_WORDS = ("memory", "Could not resolve host", "cannot start a thread")
# glibc ends the process when it cannot give a loaded library its thread-local data.
GLIBC_GIVES_UP = "cannot allocate memory for thread-local data: ABORT"
# How often each case is killed at a random time, of every 200 kills.
KILLS = {"build": 47, "build-cold": 3, "measure": 25, "measure-suite": 25, "import": 25,
         "import-database": 25, "fetch": 50}


@dataclass(frozen=True)
class Usual:
    """A run without a fault."""
    trial: Trial
    output: str
    seconds: float
    census: dict[str, list[int]]


def run_usual(site: Site, case: Case, wants_census: bool) -> Usual:
    trial = Trial(site, case, Path(tempfile.mkdtemp(dir=site.folder)))
    log = trial.folder / "census"
    began = time.monotonic()
    process = trial.start({"FAULT_CENSUS": str(log)} if wants_census else {})
    output, said = process.communicate(timeout=PATIENCE_SECONDS)
    if process.returncode != 0:
        sys.exit(f"{case.name} fails without a fault: {said}")
    census: dict[str, list[int]] = {"malloc": [], "write": []}
    for line in log.read_text().splitlines() if wants_census else []:
        census[line.split()[0]].append(int(line.split()[1]))
    return Usual(trial, output, time.monotonic() - began, census)


def has_orphan(session: int) -> bool:
    deadline = time.monotonic() + ORPHAN_SECONDS
    while time.monotonic() < deadline:
        states = subprocess.run(["ps", "-o", "stat=", "-s", str(session)], capture_output=True, text=True)
        if all(state.startswith("Z") for state in states.stdout.split()):
            return False
        time.sleep(0.1)
    return True


def differs(trial: Trial, usual: Usual, output: str) -> str | None:
    """What is wrong with a run that claims to have finished."""
    if trial.leftovers():
        return f"it leaves {trial.leftovers()}"
    if trial.case.repeats and output != usual.output:
        return f"its output differs:\n{output[:600]}"
    if not trial.case.writes:
        return None
    if trial.is_untouched():
        return "it stored nothing"
    return trial.lacks(usual.trial.database if trial.case.repeats else trial.site.database)


def finish(trial: Trial, usual: Usual) -> str | None:
    again = trial.start({})
    output, said = again.communicate(timeout=PATIENCE_SECONDS)
    return f"the next run fails: {said}" if again.returncode != 0 else differs(trial, usual, output)


def kill(trial: Trial, usual: Usual, moment: float) -> str | None:
    """`moment` is a share of the usual time if below 1, else the number of a file operation."""
    with trial.start({"FAULT_KILL": str(moment)} if moment >= 1 else {}) as process:
        try:
            process.wait(PATIENCE_SECONDS if moment >= 1 else moment * usual.seconds)
        except subprocess.TimeoutExpired:
            process.kill()
    landed.append(process.returncode < 0)
    if has_orphan(process.pid):
        return "a child lives on"
    return trial.lacks(trial.site.database) or finish(trial, usual)


def refuse(setting: str, words: tuple[str, ...], trial: Trial, usual: Usual, moment: float) -> str | None:
    process = trial.start({setting: str(moment)})
    output, said = process.communicate(timeout=PATIENCE_SECONDS)
    landed.append(process.returncode != 0)
    if process.returncode == 0:
        return differs(trial, usual, output)
    if GLIBC_GIVES_UP in said:
        return trial.lacks(trial.site.database)
    if process.returncode != 3 or not any(word in said for word in words):
        return f"exit status {process.returncode}: {said[-1500:]}"
    if trial.leftovers():
        return f"it leaves {trial.leftovers()}"
    # A command may fail as it prints what it has stored, and a sweep keeps what it has finished.
    harm = None if trial.is_untouched() else trial.lacks(trial.site.database)
    return harm or (finish(trial, usual) if setting == "FAULT_DISK" else None)


Fault = Callable[[Trial, Usual, float], str | None]
FAULTS: dict[str, Fault] = {
    "time": kill, "kill": kill, "disk": partial(refuse, "FAULT_DISK", ("space",)),
    "memory": partial(refuse, "FAULT_MALLOC", MEMORY_WORDS)}
landed: list[bool] = []


def choose_moments(fault: str, usual: Usual, options: argparse.Namespace,
                   dice: random.Random) -> Sequence[float]:
    if fault == "time":
        return [dice.random() for _ in range(-(-KILLS[usual.trial.case.name] * options.kills // 200))]
    if fault == "memory":
        stacks = range(1, usual.census["malloc"][-1] + 1) if options.every else usual.census["malloc"]
        return list(dice.sample(stacks, min(len(stacks), options.allocations)))
    # The last two operations, the sync and the rename, are always among them.
    *others, sync, rename = usual.census["write"]
    return [rename, sync, *dice.sample(others, min(len(others), options.writes))][:options.writes]


def attempt(fault: str, usual: Usual, moment: float) -> bool:
    site, case = usual.trial.site, usual.trial.case
    with tempfile.TemporaryDirectory(dir=site.folder) as folder:
        wrong = FAULTS[fault](Trial(site, case, Path(folder)), usual, moment)
    if wrong:
        print(f"{case.name}, {fault} at {moment}: {wrong}", flush=True)
    return wrong is not None


def try_case(site: Site, case: Case, options: argparse.Namespace) -> list[Target]:
    wanted = {"time": options.kills and case.writes,
              "kill": options.writes and case.writes and not case.is_cold,
              "memory": options.allocations and not case.is_cold}
    wanted["disk"] = wanted["kill"]
    targets = []
    usual = None
    for fault in (fault for fault in FAULTS if wanted[fault]):
        if not usual or (fault != "time" and not usual.census["malloc"]):
            usual = run_usual(site, case, fault != "time")
        moments = choose_moments(fault, usual, options, random.Random(f"{options.seed} {case.name} {fault}"))
        landed.clear()
        with ThreadPoolExecutor(options.jobs) as pool:
            wrong = sum(pool.map(partial(attempt, fault, usual), moments))
        what = f"{case.name}, {fault}: {len(moments)} runs, {sum(landed)} stopped; wrong"
        targets.append(Target(what, wrong, "", at_most=0))
        print(what, wrong, file=sys.stderr, flush=True)
    return targets


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class QuietServer(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        """A killed client hangs up."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="default: all")
    parser.add_argument("--kills", type=int, default=200, help="kills at random times, over all cases")
    parser.add_argument("--writes", type=int, default=10,
                        help="file operations per case at which it is killed, and at which the disk fills")
    parser.add_argument("--allocations", type=int, default=sys.maxsize,
                        help="call stacks per case at which an allocation fails (default: all)")
    parser.add_argument("--every", action="store_true", help="every allocation, not one per call stack")
    parser.add_argument("--cache", type=Path, help="a stage cache to warm and keep")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, \
            QuietServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = Site(Path(folder), options.cache and options.cache.resolve(),
                    f"http://127.0.0.1:{server.server_port}")
        cases = [case for case in site.cases() if case.name in options.cases or not options.cases]
        if unknown := set(options.cases) - {case.name for case in cases}:
            parser.error(f"no such case: {', '.join(unknown)}")
        site.prepare(any(case.name == "measure" for case in cases))
        targets = [target for case in cases for target in try_case(site, case, options)]
        server.shutdown()
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
