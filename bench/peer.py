"""What every peer shares: its arguments, its clock and its report. Import it before anything else."""

import argparse
import os
import time
from collections.abc import Callable
from typing import Any

START = time.perf_counter()
# A spinning BLAS pool slows XLA's own by a third.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def arguments(about: str | None, target: float = 1e-6) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--target", type=float, default=target, help="error to stop at")
    parser.add_argument("--cap", type=float, default=120, help="seconds to stop after")
    parser.add_argument("--seed", type=int, default=0)
    return parser


class Race:
    """Prints the error against the seconds since the start, with the time spent scoring left out."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.target, self.cap = options.target, options.cap
        self.scoring = 0.0

    def seconds(self) -> float:
        return time.perf_counter() - START - self.scoring

    def score(self, predict: Callable[[], Any], exact: Any) -> None:
        """Scores the prediction, and ends the process at the target or the cap."""
        seconds = self.seconds()
        miss = exact - predict()
        error = float((miss**2).sum() / (exact**2).sum()) ** 0.5
        print(f"seconds {seconds:.3f} rel_l2 {error:.4e}", flush=True)
        if error <= self.target or seconds > self.cap:
            os._exit(0)  # An exception would not get out of a compiled loop.
        self.scoring += self.seconds() - seconds
