"""Lines and maps of a solution."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ._errors import InputError, PredictionWarning

if TYPE_CHECKING:
    from ._solution import Solution

POINTS = {1: 801, 2: 401}
"""Along each free coordinate, by how many are free."""


def plot(
    solution: Solution,
    expression: str,
    ax: Axes | None,
    bands: bool,
    mode: int,
    fixed: Mapping[str, Any],
    space: set[str],
) -> Axes:
    ranges = solution.domain | dict(fixed)
    free = [name for name, value in ranges.items() if np.ndim(value) > 0]
    if len(free) not in POINTS:
        raise InputError(f"leave one or two coordinates free, and fix the rest as in t=0.5; free are {free}")
    if not all(np.isfinite(ranges[name]).all() for name in free):
        raise InputError(f"give a finite range to draw, as in {free[0]}=(0, 10)")
    lines = [np.linspace(ranges[name][0], ranges[name][-1], POINTS[len(free)]) for name in free]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* lie outside", PredictionWarning)  # They are left blank.
        columns = solution(expression, at=ranges | dict(zip(free, np.meshgrid(*lines))), bands=bands, mode=mode)
    values = columns[expression.strip()]
    if np.iscomplexobj(values):
        raise InputError(f"{expression} is complex: draw abs({expression}), re({expression}) or im({expression})")
    ax = ax or plt.gca()
    ax.set_xlabel(free[0])
    if len(free) == 1:
        (line,) = ax.plot(lines[0], values, label=expression)
        if bands:
            reach = 1.96 * columns[expression.strip() + "_se"]
            ax.fill_between(lines[0], values - reach, values + reach, color=line.get_color(), alpha=0.25, linewidth=0)
        ax.set_ylabel(expression)
        return ax
    low, high = np.nanmin(values), np.nanmax(values)
    colours: dict[str, Any] = {}
    if min(-low, high) > 0.01 * (high - low):
        colours = {"cmap": "RdBu_r", "vmin": -max(-low, high), "vmax": max(-low, high)}
    ax.figure.colorbar(ax.pcolormesh(*lines, values, rasterized=True, **colours), ax=ax, label=expression)
    ax.set_ylabel(free[1])
    if space.issuperset(free):
        ax.set_aspect("equal")
    return ax
