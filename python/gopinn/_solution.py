"""A run directory, as a function."""

from __future__ import annotations

import html
import json
import os
import threading
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Error, InputError, PredictionWarning
from ._pipe import Closed, Columns, Message, Pipe

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Solution:
    """A run's answer. Call it with coordinates, as in s(x=xs, t=0.5)["u"]."""

    path: Path
    """The run directory."""
    result: dict[str, Any]
    """Its result.json."""
    domain: dict[str, tuple[float, float]]
    """The bounds of each coordinate."""
    fields: list[str]
    unknowns: dict[str, float]
    modes: dict[str, NDArray[np.float64]]
    """The eigenvalues, in ascending order."""
    outputs: dict[str, Any]
    """Each output: a number, or an array over the coordinates in `curves`."""
    curves: Columns
    """The columns of outputs.csv."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._lock = threading.Lock()
        self._pipe: Pipe | None = None
        pipe = Pipe()  # It is closed again, so that a list of solutions is not a list of processes.
        try:
            reply, self.curves = pipe.ask({"open": str(self.path)})
        finally:
            pipe.close()
        self._description: Message = reply["description"]
        self.result = json.loads((self.path / "result.json").read_bytes())
        self.domain = {c["name"]: (float(c["low"]), float(c["high"])) for c in self._description["coordinates"]}
        self.fields = self._description["fields"]
        self.unknowns = self.result.get("unknowns") or {}
        self.modes = {name: np.array(values, float) for name, values in (self.result.get("modes") or {}).items()}
        curves = {name: values for name, values in self.curves.items() if name not in self.domain}
        self.outputs = (self.result.get("outputs") or {}) | curves

    def __call__(
        self,
        *expressions: str,
        at: Mapping[str, ArrayLike] | None = None,
        bands: bool = False,
        mode: int = 0,
        stage: str = "",
        **coordinates: ArrayLike,
    ) -> Columns:
        """Return the fields, and any expressions such as "u_x", at coordinates that are broadcast together.

        `bands` adds the standard error NAME_se of each. `mode` picks a mode, from 1. Coordinates may also be given
        in `at`, which suits a data frame, or a name that is no Python keyword argument.
        """
        given = {name: at[name] for name in self.domain if at is not None and name in at} | coordinates
        arrays = np.broadcast_arrays(*(np.asarray(values, float) for values in given.values()))
        query = {"expressions": expressions, "bands": bands, "mode": int(mode), "stage": stage}
        if not arrays:
            raise InputError(f"give values of {', '.join(self.domain)}")
        reply, columns = self._ask({"predict": query}, dict(zip(given, arrays)))
        for text in reply.get("warnings", []):
            warnings.warn(text, PredictionWarning, stacklevel=2)
        for name in [name[:-3] for name in columns if name.endswith("_re") and name[:-3] + "_im" in columns]:
            columns.setdefault(name, columns[name + "_re"] + 1j * columns[name + "_im"])
        return {name: column.reshape(arrays[0].shape) for name, column in columns.items()}

    def plot(
        self, expression: str = "", *, ax: Axes | None = None, bands: bool = False, mode: int = 0, **fixed: Any
    ) -> Axes:
        """Draw the first field, or an expression, with matplotlib.

        A number fixes a coordinate, and a pair bounds it. One that is left free gives a line, with a 95% band if
        `bands` is set, and two give a map.
        """
        from ._plot import plot  # matplotlib is optional, and slow to import.

        space = {c["name"] for c in self._description["coordinates"] if c["space"]}
        return plot(self, expression or self.fields[0], ax, bands, mode, fixed, space)

    def _ask(self, request: Message, columns: Columns) -> tuple[Message, Columns]:
        with self._lock:
            try:
                if self._pipe is not None:
                    try:
                        return self._pipe.ask(request, columns)
                    except Closed:  # It ends when it has been idle.
                        pass
                self._pipe = Pipe()
                if self._pipe.ask({"open": str(self.path)})[0]["description"] != self._description:
                    raise Error(f"{self.path} has been trained further or again: open it anew")
                return self._pipe.ask(request, columns)
            except InputError:
                raise
            except BaseException:  # The rest of a reply would be taken for the next.
                self._pipe = None
                raise

    def __reduce__(self) -> tuple[type[Solution], tuple[Path]]:
        return Solution, (self.path,)

    def __repr__(self) -> str:
        verdict = "passed" if self.result.get("converged") else self.result.get("fault") or self.result["status"]
        return f"<gopinn.Solution {self.path}: {verdict}>"

    def _repr_html_(self) -> str | None:
        report = self.path / "report.html"
        if not report.exists():
            return None
        page = html.escape(report.read_text(encoding="utf-8"))
        return f'<iframe sandbox="allow-scripts" srcdoc="{page}" style="width: 100%; height: 80vh; border: 0"></iframe>'
