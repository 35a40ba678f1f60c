"""Runs the programs of other languages, and skips the tests of a language that is not installed."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def need(program):
    return shutil.which(program) or lacking(program)


def run(*command, cwd=None, status=0, **environment):
    """Run a program with this installation's `pipeocr` on the path, and return the completed process."""
    environment = {
        **os.environ,
        "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        **environment,
    }
    done = subprocess.run(
        [need(command[0]), *command[1:]],
        cwd=cwd,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def msbuild(verb, project, out, *arguments, **environment):
    """`dotnet build`, `pack` or `publish` into `out`, with nothing left in the source tree or running."""
    places = ["--artifacts-path", out / "parts", "-o", out]
    run(
        "dotnet",
        verb,
        project,
        "-c",
        "Release",
        "--disable-build-servers",
        *places,
        *arguments,
        **environment,
    )


def dotnet_program(project, out):
    """Build a project file, and return the command that runs it."""
    msbuild("build", project, out)
    return ["dotnet", out / f"{project.stem}.dll"]
