"""Runs the doctor on every labelled program, and counts: `python -m tests.doctor.measure`.

The programs are model-written, and each file's name starts with its label. Those on LangChain
need it installed, or the path of a Python that has it as this command's argument.
"""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.node.typescript import MODULES

PROGRAMS = Path(__file__).with_name("programs")
ALSO_TRUE = {"forced-loop": {"needs-forcing"}}


def wanted(program):
    return {program.name.partition(".")[0]} - {"healthy"}


def command_for(program, langchain=None):
    """None where this machine lacks what the program needs."""
    if program.suffix == ".mts":
        node = (MODULES / "tsx").is_dir() and shutil.which("node")
        return [node, "--import", "tsx"] if node else None
    if "langchain" in program.name and langchain:
        return [langchain]
    needed = [name for name in ("langchain", "pydantic_ai") if name in program.name]
    return [sys.executable] if all(map(find_spec, needed)) else None


def codes_for(program, command):
    # Node looks for packages in the folders above the script.
    with TemporaryDirectory(dir=MODULES if program.suffix == ".mts" else None) as folder:
        shutil.copy(program, folder)
        ran = subprocess.run(
            [sys.executable, "-m", "grader", "doctor", "--yes", "--json", *command, program.name],
            cwd=folder,
            input=b"",
            capture_output=True,
        )
    assert ran.returncode in (0, 1), ran.stderr.decode(errors="replace")
    return {finding["code"] for finding in json.loads(ran.stdout)["findings"]}


def main(langchain=None):
    return max(count(folder, langchain) for folder in (PROGRAMS, PROGRAMS / "held-out"))


def count(folder, langchain):
    found, alarms, extras = [], [], []
    for program in sorted(folder.glob("*.*")):
        if not (command := command_for(program, langchain)):
            print(f"{program.name}: not run, since what it needs is not installed")
            continue
        codes = codes_for(program, command)
        print(f"{program.name}: {', '.join(sorted(codes)) or 'no finding'}", flush=True)
        if label := wanted(program):
            found.append(label <= codes)
            extras += codes - label - ALSO_TRUE.get(program.name.partition(".")[0], set())
        else:
            alarms.append(bool(codes))
    print(f"In {folder.name}/:")
    print(f"Faults found: {sum(found)} of {len(found)}. Extra codes: {len(extras)}.")
    print(f"False alarms: {sum(alarms)} of {len(alarms)}.")
    return int(not all(found) or any(alarms) or bool(extras))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
