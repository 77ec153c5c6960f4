"""Fits the predators from first guesses up to three times off, by gopinn and by SciPy, and counts the best fits."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "bench/problems/fits"
BEST, ERRORS = np.array([0.5265, 0.026941, 0.831878, 0.0249483]), np.array([0.018, 0.000799, 0.0307, 0.000918])


def shooting(guess: Any) -> Any:
    """least_squares over solve_ivp. The initial values are first taken for the first counts."""
    t, *counts = np.genfromtxt(FOLDER / "predators-data.csv", delimiter=",", skip_header=1).T
    seen = np.isfinite(counts)

    def misfit(p: Any) -> Any:
        def rates(_: float, y: Any) -> list[float]:
            return [p[0] * y[0] - p[1] * y[0] * y[1], p[3] * y[0] * y[1] - p[2] * y[1]]

        y = solve_ivp(rates, (0, t[-1]), p[4:], "LSODA", t_eval=t, rtol=1e-8, atol=1e-8).y
        return (y - counts)[seen] if y.shape == seen.shape else np.full(seen.sum(), 1e6)

    first = [column[np.isfinite(column)][0] for column in counts]
    return least_squares(misfit, [*guess, *first], bounds=(0, np.inf), x_scale="jac", max_nfev=200).x[:4]


def by_script(guess: Any) -> Any:
    """The same as a whole command, which starts Python and imports SciPy."""
    done = subprocess.run([sys.executable, __file__, "--shoot", *map(str, guess)], check=True, capture_output=True)
    return np.array(done.stdout.split(), dtype=float)


def by_gopinn(command: str, guess: Any) -> Any:
    """The whole command, with the forecast, the verdict and the report."""
    with tempfile.TemporaryDirectory() as out:
        starts = [f"--set=unknowns.{name}.start={start}" for name, start in zip("abcd", guess, strict=True)]
        arguments = [str(command), "run", f"{FOLDER}/predators.toml", f"--out={out}", *starts]
        done = subprocess.run(arguments, check=False, capture_output=True)
        if done.returncode != 0:
            return np.full(4, np.nan)
        found = json.loads(Path(out, "result.json").read_text())["unknowns"]
    return np.array([found[name] for name in "abcd"])


def race(name: str, fit: Callable[[Any], Any], guesses: Any) -> None:
    best, seconds, cpu = [], [], []
    for guess in guesses:
        began, used = time.perf_counter(), sum(os.times()[:4])
        best.append(bool(np.all(np.abs(fit(guess) - BEST) < ERRORS / 10)))
        seconds.append(time.perf_counter() - began)
        cpu.append(sum(os.times()[:4]) - used)
    times = np.array([seconds, cpu])
    medians = [f"{v:.3f}" for v in [*np.median(times, axis=1), *np.median(times[:, best], axis=1)]]
    print(f"| {name} | {sum(best)} of {len(best)} | {' | '.join(medians)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gopinn", default=str(ROOT / "bin/gopinn"), help="the command")
    parser.add_argument("--guesses", type=int, default=50)
    parser.add_argument("--factor", type=float, default=3, help="how far off a guess may be")
    parser.add_argument("--alone", action="store_true", help="leave out SciPy")
    parser.add_argument("--shoot", type=float, nargs=4, metavar="GUESS", help="print one fit by SciPy, and no more")
    options = parser.parse_args()
    if options.shoot:
        print(*shooting(options.shoot))
        return
    guesses = BEST * options.factor ** np.random.default_rng(0).uniform(-1, 1, (options.guesses, 4))
    print("| Solver | Best fits | Median seconds | CPU seconds | Seconds of a best fit | Its CPU seconds |")
    print("|---|---|---|---|---|---|")
    race("gopinn, as a command", lambda guess: by_gopinn(options.gopinn, guess), guesses)
    if not options.alone:
        race("SciPy, as a command", by_script, guesses)
        race("SciPy, the call alone", shooting, guesses)


if __name__ == "__main__":
    main()
