"""Runs commands for the benchmarks, and reads their times, errors and memory."""

import csv
import functools
import json
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parent.parent
GOPINN = str(ROOT / "bin/gopinn")
JAX = "jax==0.10.2"
PACKAGES = {
    "jax": [JAX],
    "classical": ["ngsolve==6.2.2608", "scikit-fem==12.0.2", "scipy==1.17.1"],
    "jinns": ["jinns==1.10.2", JAX],
    # PyPI has no build of PyTorch for CPUs alone. Give pip an index that has one, and it saves gigabytes.
    "deepxde": ["deepxde==1.15.0", "torch==2.16.0"],
}


@dataclass
class Process:
    """A command that has ended."""

    seconds: float
    megabytes: float
    output: str


@dataclass
class Trace:
    """A solver's error against the seconds since its command began."""

    rows: list[tuple[float, float]]
    process: Process
    final: float  # gopinn's error by result.json; a peer's best

    def time_to(self, error: float) -> float:
        """Infinite if it never got there."""
        return next((seconds for seconds, e in self.rows if e <= error), math.inf)

    def end(self) -> float:
        return self.rows[-1][0] if self.rows else self.process.seconds


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(
    *command: str,
    env: dict[str, str] | None = None,
    cap: float = 1800,
    allowed: tuple[int, ...] = (0,),
    stdout: IO[str] | None = None,
) -> Process:
    """Runs a command in the repository's root, and kills it after `cap` seconds. Any other failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=ROOT, env={**os.environ, **(env or {})}, stdout=stdout or log, stderr=log)
        timer = threading.Timer(cap, os.kill, (child.pid, signal.SIGKILL))
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except BaseException:
            child.kill()
            raise
        finally:
            timer.cancel()
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    capped = child.returncode == -signal.SIGKILL and seconds >= cap
    if not capped and child.returncode not in allowed:
        sys.exit(f"{output[-3000:]}\nbench: `{' '.join(command)}` exited {child.returncode}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Process(seconds, usage.ru_maxrss * unit / 1e6, output)


def shell(line: str, *arguments: str) -> str:
    """Runs a line of bash after scripts/env, with its messages shown, and returns its output."""
    command = ["bash", "-c", f"source scripts/env; {line}", "bench", *arguments]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}bench: `{line}` failed, with the arguments {list(arguments)}.")
    return done.stdout


@functools.cache
def startup(*idle: str) -> float:
    """The seconds that a command which does nothing takes. They pass before a solver's own clock starts."""
    return min(run(*idle).seconds for _ in range(5))


@functools.cache
def python(peer: str, gpu: bool) -> str:
    """Installs a peer if it is missing, and returns its interpreter."""
    name, packages = f"bench-{peer}", PACKAGES[peer]
    if gpu and JAX in packages:
        version = re.search(r"CUDA Version:\s*(\d+)", run("nvidia-smi").output)
        cuda = 12 if version and int(version[1]) < 13 else 13
        name, packages = f"{name}-gpu", [p.replace("jax==", f"jax[cuda{cuda}]==") for p in packages]
    return shell('use_python "$@"; command -v python', name, *packages).strip()


def script(peer: str, gpu: bool, name: str, *arguments: str, cap: float = 1800) -> Process:
    """Runs a peer's script on the GPU or on the CPU, and never on the other."""
    env = {"JAX_PLATFORMS": "cuda,cpu"} if gpu else {"JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": ""}
    return run(python(peer, gpu), f"bench/{name}", *arguments, env=env, cap=cap)


def peer_trace(peer: str, gpu: bool, name: str, target: float, cap: float, seed: int) -> Trace:
    # A peer stops itself at the cap. The kill is for one that hangs.
    process = script(peer, gpu, name, f"--target={target}", f"--cap={cap}", f"--seed={seed}", cap=2 * cap + 60)
    before = startup(python(peer, gpu), "-c", "")
    found = re.findall(r"^seconds (\S+) rel_l2 (\S+)$", process.output, re.MULTILINE)
    rows = [(before + float(seconds), float(error)) for seconds, error in found]
    trace = Trace(rows, process, min((e for _, e in rows if not math.isnan(e)), default=math.nan))
    say(f"{name}, seed {seed}: {trace.final:.1e} in {trace.end():.1f} s")
    return trace


def gopinn_trace(experiment: str, backend: str, seed: int, *sets: str) -> Trace:
    """Solves an experiment from nothing. A failed verdict is no fault here, since some runs are a few steps long."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        flags = [f"--backend={backend}", f"--seed={seed}", f"--out={out}", *(f"--set={s}" for s in sets)]
        process = run(GOPINN, "run", experiment, *flags, allowed=(0, 3))
        table = list(csv.DictReader((out / "history.csv").read_text().splitlines()))
        final = json.loads((out / "result.json").read_text())["rel_l2"]
    before = startup(GOPINN, "--version")
    rows = [(before + float(row["seconds"]), float(row["rel_l2"])) for row in table]
    say(f"gopinn {' '.join([experiment, *sets])} on {backend}, seed {seed}: {final:.1e} in {process.seconds:.1f} s")
    return Trace(rows, process, final)


def go_benchmark(package: str, name: str, variants: list[str], unit: str) -> dict[str, float]:
    """Runs some sub-benchmarks of a Go benchmark, and returns each one's figure in that unit."""
    pattern = f"^Benchmark{name}$/^({'|'.join(variants)})$"
    output = shell('go test "$1" -run "^$" -bench "$2"', package, pattern)
    found = re.findall(rf"^Benchmark{name}/(\S+?)(?:-\d+)?\s.*?(\S+) {re.escape(unit)}", output, re.MULTILINE)
    if not found:
        sys.exit(f"{output}bench: {package} has no {pattern} that reports {unit}.")
    return {variant: float(value) for variant, value in found}
