"""Installs hybrid-render as a user would, and times whole processes."""

import itertools
import os
import statistics
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
POLICY = ROOT / "benchmarks" / "policy.yaml"

# A child's peak memory counts what it inherits at the fork, so it is forked from a process that holds nothing.
PEAK_MEMORY = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
"""


class Job(NamedTuple):
    command: list[str]
    input: Path
    status: int = 0


class Bench:
    def __init__(self, folder: Path, policy: Path, runs: int) -> None:
        self.folder = folder
        self.policy = policy
        self.runs = runs
        self.program = install(folder / "venv")
        self.environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}

    def file(self, name: str, content: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
        return path

    def ours(self, manifests: Path, policy: Path | None = None) -> Job:
        return Job([self.program, "--policy", str(policy or self.policy)], manifests)

    def medians(self, *jobs: Job, verify: Callable[[bytes, bytes], None]) -> list[float]:
        """The jobs take turns, so that a slow spell of the machine falls on all. The first turn only warms up."""
        expected = [self.run(job)[1] for job in jobs]
        for job, output in zip(jobs, expected, strict=True):
            verify(job.input.read_bytes(), output)
        times: list[list[float]] = [[] for _ in jobs]
        for _, index in itertools.product(range(self.runs), range(len(jobs))):
            seconds, output = self.run(jobs[index])
            if output != expected[index]:
                sys.exit(f"the output of {jobs[index].command[0]} changed between runs")
            times[index].append(seconds)
        return [statistics.median(each) for each in times]

    def run(self, job: Job) -> tuple[float, bytes]:
        output = self.folder / "output"
        with job.input.open("rb") as stdin, output.open("wb") as stdout:
            start = time.perf_counter()
            done = subprocess.run(job.command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=self.environment)
            seconds = time.perf_counter() - start
        if done.returncode != job.status:
            sys.exit(f"{job.command[0]} exited {done.returncode}: {done.stderr.decode()}")
        return seconds, output.read_bytes()

    def peak_megabytes(self, job: Job) -> float:
        with job.input.open("rb") as stdin:
            command = [sys.executable, "-S", "-c", PEAK_MEMORY, *job.command]
            done = subprocess.run(command, stdin=stdin, capture_output=True, env=self.environment, check=True)
        return int(done.stderr.splitlines()[-1]) / 1e6


def install(venv: Path, requirement: str = str(ROOT)) -> str:
    """As a user would: into an environment of its own, with bytecode."""
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin" / "pip", "install", "--quiet", requirement], check=True, capture_output=True)
    return str(venv / "bin" / "hybrid-render")


def as_item(document: str) -> str:
    return "- " + textwrap.indent(document, "  ", lambda line: line != "\n").lstrip()
