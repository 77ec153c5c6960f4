"""Times gopinn beside its peers, and prints Markdown tables. Progress goes to standard error."""

import argparse
import itertools
import json
import math
import os
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import measure
import races
from measure import GOPINN, Trace, go_benchmark, gopinn_trace, run
from tables import hardware, number, peak, speedup, spread, table

PREAMBLE = """\
A figure is a median, with its range in brackets; repeats: {repeats}. A time to an error is wall time from the command's
start, compilation included. A peer's scoring is left out of it, and gopinn's is not. A peer is stopped after {cap:g} s or
more, and "never" means not before it stopped. Memory is the largest resident size on the host."""


@dataclass
class Plan:
    """What the command line asks for."""

    backends: list[str]
    seeds: range
    cap: float
    races: list[str]

    @property
    def gpu(self) -> bool:
        return "gpu" in self.backends


def race(
    plan: Plan, title: str, peer: str, script: str, experiment: str, targets: list[float], *, to_final: bool = False
) -> None:
    """Alternates gopinn and a peer, seed by seed, and tabulates their times to each target.

    The experiment runs as it is shipped, but with a network. In a race to its final error, the peer has at least thrice its time.
    """
    ours: dict[str, list[Trace]] = {backend: [] for backend in plan.backends}
    peers = []
    for seed in plan.seeds:
        for backend, traces in ours.items():
            traces.append(gopinn_trace(experiment, backend, seed, "precision=float64"))
        finals = [traces[-1] for traces in ours.values()] if to_final else []
        target, cap = min(targets + [t.final for t in finals]), max([plan.cap] + [3 * t.end() for t in finals])
        peers.append(measure.peer_trace(peer, plan.gpu, script, target, cap, seed))

    def row(label: str, backend: str, traces: list[Trace], times: list[float], errors: list[float]) -> list[str]:
        theirs = [trace.time_to(error) for trace, error in zip(peers, errors)]
        cells = [label, f"`{backend}`", spread(times), spread(theirs), speedup(times, theirs, peers)]
        return [*cells, spread(t.process.seconds for t in traces), spread(t.final for t in traces), peak(traces)]

    rows = [
        row(number(target), backend, traces, [t.time_to(target) for t in traces], [target] * len(traces))
        for target, (backend, traces) in itertools.product(targets, ours.items())
    ]
    if to_final:
        for backend, traces in ours.items():
            rows.append(row("gopinn's final", backend, traces, [t.end() for t in traces], [t.final for t in traces]))
    header = [
        "Error",
        "Backend",
        "gopinn, s",
        f"`{script}`, s",
        "gopinn is faster by",
        "Its whole command, s",
        "Its final error",
        "Its MB",
    ]
    note = (
        f"The peer ({', '.join(measure.PACKAGES[peer])}) ran for {spread(t.end() for t in peers)} s in {peak(peers)} MB, "
        f"and its best error was {spread(t.final for t in peers)}."
    )
    table(title, header, rows, note)


def jax(plan: Plan) -> None:
    race(plan, "`fw-longtime` against JAX", "jax", "jax_lm.py", "fw-longtime", [1e-6], to_final=True)


def shock(plan: Plan) -> None:
    race(plan, "`burgers` against JAX", "jax", "jax_shock.py", "burgers", [1e-4, 1e-6], to_final=True)


def system(plan: Plan) -> None:
    race(plan, "`soliton` against JAX", "jax", "jax_system.py", "soliton", [1e-4, 1e-6], to_final=True)


def deepxde(plan: Plan) -> None:
    race(plan, "`fw-longtime` against DeepXDE", "deepxde", "deepxde_longtime.py", "fw-longtime", [1e-3])


def jinns(plan: Plan) -> None:
    race(plan, "`fw-longtime` against jinns", "jinns", "jinns_longtime.py", "fw-longtime", [1e-6])


def classical(plan: Plan) -> None:
    races.tabulate(plan.races, len(plan.seeds))


def gradient(plan: Plan) -> None:
    ours, peers = [], []
    for _ in plan.seeds:
        ours.append(go_benchmark("./losses", "Gradient", plan.backends, "ns/op"))
        lines = measure.script("jax", plan.gpu, "jax_step.py").output.splitlines()
        peers.append(json.loads(next(line for line in lines if line.startswith("{"))))
    rows = []
    for precision, backend in itertools.product(["float32", "float64"], plan.backends):
        times = [figures[f"{backend}/{precision}"] / 1e6 for figures in ours]
        theirs = [min(ms for style, ms in figures.items() if style.endswith(precision)) for figures in peers]
        rows.append([precision, f"`{backend}`", spread(times), spread(theirs), number(median(times) / median(theirs))])
    header = ["Precision", "Backend", "gopinn, ms", "`jax_step.py`, ms", "Share of the peer's time"]
    note = "gopinn's time is a mean. The peer's is its least, in the better of forward and reverse mode."
    table("One loss and gradient: a 4×50 network on 2,000 points", header, rows, note)


def algebra(plan: Plan) -> None:
    own = {"cpu": "resident", "go": "host", "gpu": "gpu"}  # BenchmarkProduct's name for each backend's product
    used = own | {"cpu": "host"}
    variants = sorted({names[backend] for backend in plan.backends for names in (own, used)})
    steps, products = [], []
    for _ in plan.seeds:
        steps.append(go_benchmark("./losses", "Step", plan.backends, "GFLOP/s"))
        products.append(go_benchmark("./internal/lsq", "Product", variants, "GFLOP/s"))
    rows = []
    for backend in plan.backends:
        rates = [figures[backend] for figures in steps]
        rows.append([f"`{backend}`", spread(rates)])
        for names in (own, used):
            best = [figures[names[backend]] for figures in products]
            rows[-1] += [spread(best), f"{median(rates) / median(best):.0%}"]
    header = ["Backend", "Step, GFLOP/s", "Its own product", "Share", "The product that it uses", "Share"]
    note = "The products are of 2,000×2,000 float64 matrices. `cpu` does its algebra with the Go backend's."
    table("An LM step with about 2,000 parameters", header, rows, note)


def step_seconds(trace: Trace) -> float:
    """The time of a step. The first is left out, since it compiles."""
    return median(later - earlier for (earlier, _), (later, _) in itertools.pairwise(trace.rows))


def steps(plan: Plan) -> None:
    tenfold = ["points.fw=180000", "points.initial=10000", "points.walls=10000"]
    families: dict[str, dict[str, list[str]]] = {
        "points": {"20,000 points": [], "200,000 points": tenfold},
        "network": {"100,647 parameters": []},
        "ball": {"A ball in 10 dimensions": [], "A ball in 100 dimensions": ["domain.x.dim=100"]},
    }
    rows = []
    for (name, cases), backend in itertools.product(families.items(), plan.backends):
        traces: dict[str, list[Trace]] = {label: [] for label in cases}
        for seed, label in itertools.product(plan.seeds, cases):
            traces[label].append(gopinn_trace(f"bench/speed/{name}.toml", backend, seed, *cases[label]))
        first = None
        for label, runs in traces.items():
            times = [step_seconds(trace) for trace in runs]
            growth = f"{number(median(times) / first)}×" if first else ""
            first = first or median(times)
            rows.append(
                [label, f"`{backend}`", spread(times), growth, spread(t.process.seconds for t in runs), peak(runs)]
            )
    table(
        "Larger problems", ["Problem", "Backend", "A step, s", "Against the row above", "Whole command, s", "MB"], rows
    )


def commands(plan: Plan) -> None:
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w") as discard:
        solved, points, rng = f"{folder}/run", Path(folder, "points.csv"), random.Random(0)
        with points.open("w") as file:
            file.write("x,t\n")
            file.writelines(f"{rng.uniform(-5, 5)},{rng.uniform(0, 20)}\n" for _ in range(1_000_000))
        run(GOPINN, "run", "fw-longtime", "--backend=go", "--set=tolerance=1e-3", f"--out={solved}", allowed=(0, 3))
        cases = {
            "`list`": ["list"],
            "`check fw-longtime`": ["check", "fw-longtime"],
            "`predict --at`, a million rows": ["predict", solved, f"--at={points}"],
            "`predict --grid`, a million rows": ["predict", solved, "--grid=x=1000,t=1000"],
        }
        rows = []
        for label, arguments in cases.items():
            runs = [run(GOPINN, *arguments, stdout=discard) for _ in plan.seeds]
            rows.append([label, spread(p.seconds for p in runs), number(max(p.megabytes for p in runs))])
    table("Other commands", ["Command", "Seconds", "MB"], rows)


def scale(plan: Plan) -> None:
    steps(plan)
    commands(plan)


def features(_: Plan) -> None:
    print("## Features, small and large\n")
    print(measure.shell('go run ./bench/features "$1"', GOPINN), flush=True)


SECTIONS: dict[str, Callable[[Plan], None]] = {
    f.__name__: f for f in (jax, shock, system, deepxde, jinns, classical, gradient, algebra, scale, features)
}


def parse() -> tuple[list[str], Plan]:
    parser = argparse.ArgumentParser(prog="just bench", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; all unless given"
    )
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="use seeds 0 to N-1 (default 3)")
    parser.add_argument(
        "--backend",
        action="append",
        choices=["cpu", "go", "gpu"],
        help="may be repeated (default cpu and go); with gpu the peers run there too",
    )
    parser.add_argument(
        "--cap",
        type=float,
        default=40,
        metavar="SECONDS",
        help="how long a peer has to reach an error (default 40)",
    )
    parser.add_argument(
        "--race",
        action="append",
        choices=list(races.RACES),
        help="one of the section classical; may be repeated (default all)",
    )
    options = parser.parse_intermixed_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name!r}: choose from {', '.join(SECTIONS)}")
    if options.repeats < 1 or not 0 < options.cap < math.inf:
        parser.error("--repeats and --cap must be finite and above 0")
    backends = list(dict.fromkeys(options.backend or ["cpu", "go"]))
    plan = Plan(backends, range(options.repeats), options.cap, options.race or list(races.RACES))
    return options.sections or list(SECTIONS), plan


def main() -> None:
    sections, plan = parse()
    if plan.gpu:
        measure.shell('nvidia-smi -L >&2 || { say "--backend gpu needs an NVIDIA GPU and its driver."; exit 1; }')
    measure.shell("scripts/build")
    for backend in plan.backends:
        if backend != "go":
            measure.shell('install_plugin "$1"', backend)
    print(f"{hardware(plan.gpu)}.\n")
    print(PREAMBLE.format(repeats=len(plan.seeds), cap=plan.cap), end="\n\n", flush=True)
    for name in sections:
        SECTIONS[name](plan)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
