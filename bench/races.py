"""Races of whole commands between gopinn and the classical solvers of classical.py."""

import csv
import json
import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import GOPINN, PACKAGES, python, run, say
from tables import number, spread, table


def worst_field(solved: Path) -> float:
    """The largest relative L2 error of any field, against the file's reference."""
    return max(json.loads((solved / "result.json").read_text())["rel_l2_by_field"].values())


def lift(solved: Path) -> float:
    """The relative error of the cylinder's lift, against Schäfer and Turek's case 2D-1.

    Like the peer's, it is the momentum equation tested with a function that is 1 on the circle and 0 beyond a ring.
    """
    inner, width, radii, angles = 0.05, 0.14, 200, 2000
    points, weights = solved.with_name("ring.csv"), []
    with points.open("w") as file:
        file.write("x,y\n")
        for i in range(radii):
            s = (i + 0.5) / radii
            # The midpoint rule is of high order in s, since dr/ds vanishes at both ends.
            r = inner + width * (s - math.sin(2 * math.pi * s) / (2 * math.pi))
            dr = width * (1 - math.cos(2 * math.pi * s)) / radii
            for j in range(angles):
                angle = 2 * math.pi * (j + 0.5) / angles
                file.write(f"{0.2 + r * math.cos(angle)},{0.2 + r * math.sin(angle)}\n")
                weights.append(r * dr * 2 * math.pi / angles)
    w = f"(1 + cos(pi*(sqrt((x - 0.2)^2 + (y - 0.2)^2) - {inner})/{width}))/2"
    tested = f"nu*v_x*diff({w}, x) + (nu*v_y - p)*diff({w}, y) + (u*v_x + v*v_y)*{w}"
    values = solved.with_name("tested.csv")
    run(GOPINN, "predict", str(solved), f"--at={points}", f"--expr={tested}", f"--out={values}")
    _, *rows = csv.reader(values.read_text().splitlines())
    force = -sum(weight * float(row[-1]) for weight, row in zip(weights, rows, strict=True))
    return abs(500 * force / 0.010618948146 - 1)


@dataclass
class Race:
    """A problem that both solve. The tolerance is the loosest with which gopinn's error is at most the peer's."""

    peer: str
    experiment: str
    tolerance: float
    error: Callable[[Path], float] = worst_field


RACES = {
    "corner": Race("NGSolve", "bench/problems/steady/corner.toml", 2e-6),
    "cylinder": Race("NGSolve", "bench/speed/cylinder.toml", 4e-4, lift),
    "burgers": Race("Fourier, in SciPy", "burgers", 1e-8),
    "corner-skfem": Race("scikit-fem", "bench/problems/steady/corner.toml", 1e-5),
    "heat-sink": Race("scikit-fem", "bench/problems/steady/heat-sink.toml", 1e-4),
    "robertson": Race("`solve_ivp`", "bench/problems/time/robertson.toml", 1e-8),
    "lorenz": Race("`solve_ivp`", "bench/problems/time/lorenz.toml", 1e-8),
}


def row(name: str, repeats: int) -> list[str]:
    """Alternates the two commands. The first round only fills the file cache, and gives the errors."""
    race, ours, theirs = RACES[name], [], []
    with tempfile.TemporaryDirectory() as folder:
        for i in range(repeats + 1):
            ours.append(run(GOPINN, "run", race.experiment, f"--set=tolerance={race.tolerance}", f"--out={folder}/{i}"))
            theirs.append(run(python("classical", False), "bench/classical.py", name))
            say(f"{name}: gopinn {ours[-1].seconds:.2f} s, peer {theirs[-1].seconds:.2f} s")
        our_error, their_error = race.error(Path(folder, "0")), float(theirs[0].output.split()[-1])
    our_times, their_times = [p.seconds for p in ours[1:]], [p.seconds for p in theirs[1:]]
    ratio = f"{number(median(their_times) / median(our_times))}×" if our_error <= their_error else "less accurate"
    peer = [race.peer, number(their_error), spread(their_times)]
    return [f"`{name}`", *peer, number(race.tolerance), number(our_error), spread(our_times), ratio]


def tabulate(names: list[str], repeats: int) -> None:
    header = ["Race", "Peer", "Its error", "Its s", "`tolerance`", "gopinn's error", "Its s", "gopinn is faster by"]
    note = (
        "Times are of whole commands: start-up and scoring on both sides, and gopinn's verdict and report. An error is "
        f"the worst field's, or the cylinder's lift's. The peers use {', '.join(PACKAGES['classical'])}."
    )
    table("Against classical solvers", header, [row(name, repeats) for name in names], note)
