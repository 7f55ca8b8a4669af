"""What all commands share: the option parser, and odd things that a parent process hands on."""

import json
import os
import re
import signal
import subprocess

import pytest
from conftest import LLVM


@pytest.mark.parametrize("arguments, flag", [
    (["import", "a.csv", "--core", "zen3", "b.csv", "--core", "zen4"], "--core"),
    (["query", "fadd", "--source", "modeled", "--source=measured"], "--source"),
    (["audit", "--core", "n1", "--limit", "1", "--limit", "2"], "--limit")])
def test_a_second_value_is_never_dropped(built_copy, arguments, flag):
    assert f"takes one {flag}" in built_copy(*arguments, status=2).stderr


def test_the_same_value_or_a_shared_option_may_come_again(built):
    assert built.json("cores", "--isa", "riscv64", "--isa", "riscv64", "--db", "none", "--db", built.database)


@pytest.mark.parametrize("arguments, advice", [
    (["--db", "a.db", "query", "fadd"], "name a command before --db"), (["qurey"], "the nearest: query"),
    (["query", "--bets"], "the nearest: --best"), (["export", "--output", "all.html"], "--format html")])
def test_a_near_miss_gets_advice(perfdb, arguments, advice):
    assert advice in perfdb(*arguments, status=2).stderr


def test_the_list_of_published_sets_is_a_report(perfdb):
    assert {"source": "rvv-bench", "license": "MIT", "may_release": True,
            "credit": "Olaf Bernstein and contributors"} in perfdb.json("fetch", "--list")


def test_tools_run_where_sigchld_was_left_ignored(perfdb):
    done = subprocess.run(
        perfdb.command("doctor", "--llvm", LLVM), env=perfdb.environment, text=True, capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("arguments, text", [
    (["query", "-"], "FADDv4f32\n"), (["annotate", "-"], "fadd s0, s1, s2\n"),
    (["import", "-", "--check"], "opcode,latency\nFADDv4f32,2\n")])
def test_input_that_does_not_block_is_waited_for(built, arguments, text):
    source, sink = os.pipe()
    os.set_blocking(source, False)
    with subprocess.Popen(built.command(*arguments, "--core", "n1", "--json"), env=built.environment,
                          stdin=source, stdout=subprocess.PIPE) as child:
        with open(sink, "w") as stream, pytest.raises(subprocess.TimeoutExpired):
            stream.write(text)
            stream.flush()
            child.wait(0.5)
        os.close(source)
        assert len(json.load(child.stdout)) == 1


def test_a_long_pipe_is_kept_in_tmpdir(built, tmp_path):
    arguments = ["annotate", "-", "--core", "n1"]
    text = ("// " + "x" * 1000 + "\n") * 5000 + "fadd s0, s1, s2\n"
    assert built.json(*arguments, stdin=text, env={"TMPDIR": str(tmp_path)})[0]["line"] == 5001
    assert not list(tmp_path.iterdir())
    assert "TMPDIR" in built(*arguments, stdin=text, env={"TMPDIR": str(tmp_path / "none")}, status=3).stderr


def test_help_fits_80_columns(perfdb):
    overview = perfdb("--help").stdout
    names = re.findall(r"^  (\w+) ", overview, re.M)
    text = overview + "".join(perfdb(name, "--help", env={"COLUMNS": "80"}).stdout for name in names)
    assert len(names) > 10 and not [line for line in text.splitlines() if len(line) > 80]
