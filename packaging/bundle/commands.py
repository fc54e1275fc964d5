"""Runs the programs that the build relies on."""

import os
import subprocess
from pathlib import Path


class BuildError(Exception):
    """The build cannot go on; the message says why."""


def run(*arguments: object, **environment: str) -> str:
    """Return the program's standard output. Its standard error goes to the terminal."""
    command = [str(argument) for argument in arguments]
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    except FileNotFoundError:
        raise BuildError(f"Building the bundle needs {name}, which is not on the path.") from None
    if done.returncode:
        raise BuildError(f"{done.stdout[-2000:]}`{name} {command[1]}` failed; its reason is above.")
    return done.stdout
