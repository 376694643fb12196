"""Runs a command in a process that is forked from one which has already imported the tool.

Importing takes most of a command's time, and the tests run thousands of commands. Each still gets a
process of its own, with its own environment, folder and streams.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from vault_tool.__main__ import main

IS_POSSIBLE = sys.platform == "linux"
_PRELOADED = ["tests.forked", "tests.warm_up"]
_STREAMS = ("stdin", "stdout", "stderr")


def run_forked(arguments, *, input, cwd, env, timeout):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in _STREAMS)
        stdin.write_bytes(input)
        process = context.Process(target=_as_the_command, args=(arguments, folder, cwd, env))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        output = stdout.read_bytes(), stderr.read_bytes()
    return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _as_the_command(arguments, folder, cwd, env):
    for number, name in enumerate(_STREAMS):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY
        os.dup2(os.open(Path(folder, name), flags), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["vault-tool", *arguments]
    sys.exit(main())
