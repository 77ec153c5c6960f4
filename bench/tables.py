"""Markdown for the benchmarks' figures."""

import math
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from measure import GOPINN, Trace, run


def table(title: str, header: list[str], rows: list[list[str]], note: str = "") -> None:
    print(f"## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print(f"\n{note}\n" if note else "", flush=True)


def number(value: float) -> str:
    """Three figures, or two for a small one."""
    if math.isinf(value):
        return "never"
    if 0 < value < 0.002:
        return re.sub(r"(\.0)?e-0?", "e-", f"{value:.1e}")
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def spread(values: Iterable[float]) -> str:
    """The median, and in brackets the least and the greatest."""
    ordered = sorted(values)
    middle, low, high = number(median(ordered)), number(ordered[0]), number(ordered[-1])
    return middle if low == high else f"{middle} ({low} to {high})"


def peak(traces: list[Trace]) -> str:
    return number(max(trace.process.megabytes for trace in traces))


def speedup(ours: list[float], theirs: list[float], peers: list[Trace]) -> str:
    """The ratio of the medians. A peer that never got there counts with the time that it had, which gives a bound."""
    if math.isinf(median(ours)):
        return "none"
    least = median(min(seconds, trace.end()) for seconds, trace in zip(theirs, peers))
    return f"{'over ' if least < median(theirs) else ''}{number(least / median(ours))}×"


def hardware(gpu: bool) -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    parts = [
        f"{cores} cores of {name[1] if name else platform.machine()}{' with AVX-512' * ('avx512f' in text)}",
        f"{memory:.0f} GiB",
    ]
    if gpu:
        parts += run("nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader").output.splitlines()
    return f"{', '.join(parts)}; {run(GOPINN, '--version').output.strip()}; Python {platform.python_version()}"
