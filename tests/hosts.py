"""Python programs that host Skep, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

from transactional import PATIENCE

# What every program starts with. `shell` runs statements in another process, and gives their lines.
PRELUDE = """
import gc, multiprocessing, os, shutil, signal, sqlite3, subprocess, sys, threading, skep

def shell(statements):
    return subprocess.check_output([os.environ["SKEP"], "-S", "-e", statements], text=True).split()

def in_child(work):
    '''Runs `work` in a forked child, which then exits as an ordinary program does.'''
    if (child := os.fork()) == 0:
        work()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
"""


def start_host(skep, program):
    """A running process, on pipes, that uses the warehouse and the build of the `skep` fixture."""
    environment = {
        **skep.environment,
        "SKEP": str(skep.program),
        "PYTHONPATH": str(Path(skep.program).parent / "python"),
    }
    process = subprocess.Popen(
        [sys.executable, "-u", "-W", "ignore::DeprecationWarning", "-c", PRELUDE + program],
        cwd=skep.directory,
        env=environment,
        text=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )
    skep.processes.append(process)
    return process


def run_host(skep, program):
    """The lines that the program prints. It must succeed."""
    process = start_host(skep, program)
    stdout, stderr = process.communicate(timeout=PATIENCE)
    assert process.returncode == os.EX_OK, stderr
    return stdout.splitlines()
