"""The real LLVM tools behind scripts that fail on chosen input."""

import shlex

from conftest import LLVM

TOOLS = ("llvm-exegesis", "llvm-mc", "llvm-mca")
ACTIONS = {"signal": "kill -SEGV $$", "exit": "exit 1", "hang": "exec sleep 600"}


def faulty_llvm(folder, faults):
    """`faults` holds (tool, text, action): it happens when the text is in the arguments or the input."""
    folder.mkdir()
    for tool in TOOLS:
        cases = "".join(f"*{shlex.quote(text)}*) {ACTIONS.get(action, action)} ;;\n"
                        for name, text, action in faults if name == tool)
        real = shlex.quote(str(LLVM / tool))
        body = f'input=$(cat)\ncase "$*, $input" in\n{cases}esac\nprintf \'%s\\n\' "$input" | {real} "$@"\n'
        script = folder / tool
        script.write_text(f'#!/bin/sh\n[ "$1" != --version ] || exec {real} --version\n'
                          + (body if cases else f'exec {real} "$@"\n'))
        script.chmod(0o755)
    return folder
