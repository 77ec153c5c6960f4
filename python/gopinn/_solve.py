"""Running an experiment, and opening a run."""

import os
import tempfile
from collections.abc import Mapping
from typing import Any

from tqdm import tqdm

from ._errors import Failure
from ._pipe import Message, Pipe, check
from ._solution import Solution
from ._toml import Writer


def solve(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    backend: str = "auto",
    time_limit: float | None = None,
    redo: bool = False,
    fresh: bool = False,
    progress: bool = True,
) -> Solution:
    """Solve a shipped experiment, a file, or a dict with the file's keys. The same call again resumes.

    `set` overrides keys, as in {"constants.k": 0.2}. Data and tables may be data frames or dicts of arrays.
    Without `out`, each different experiment gets a folder of its own under runs. `time_limit` is in seconds.

    Raises InputError for a fault in the input, Failure if the solution fails its verdict, and Error otherwise.
    A KeyboardInterrupt passes once the checkpoint is written.
    """
    with tempfile.TemporaryDirectory() as folder:
        writer = Writer(folder)
        request: Message = {
            "sets": [writer.override(key, value) for key, value in (set or {}).items()],
            "out": os.fsdecode(out or ""),
            "backend": backend,
            "time_limit": float(time_limit or 0),
            "redo": redo,
            "fresh": fresh,
        }
        if isinstance(experiment, Mapping):
            request |= {"name": "problem", "text": writer.document(experiment) + "\n"}
        else:
            request["name"] = os.fsdecode(experiment)
        reply = _run(request, progress)
    if reply["status"] == 3:
        raise Failure(reply["error"], Solution(reply["dir"]))
    check(reply)
    return Solution(reply["dir"])


def open(path: str | os.PathLike[str]) -> Solution:
    """Open a run directory."""
    return Solution(path)


def _run(request: Message, progress: bool) -> Message:
    pipe = Pipe()
    try:
        pipe.send({"solve": request})
        with tqdm(disable=not progress, leave=False, delay=0.3, miniters=0, unit=" steps") as bar:
            while "status" not in (reply := pipe.receive()[0]):
                _show(bar, reply)
        return reply
    except KeyboardInterrupt:
        pipe.interrupt()
        raise
    finally:
        pipe.close()


def _show(bar: "tqdm[Any]", progress: Message) -> None:
    """A march shows its share of the time. Any other stage cannot know how many steps it will take."""
    marches = progress["share"] is not None
    bar.total, bar.unit = (100, "%") if marches else (None, " steps")
    bar.set_description(progress["stage"], refresh=False)
    bar.set_postfix_str("loss " + progress["loss"], refresh=False)
    bar.update((int(100 * progress["share"]) if marches else progress["step"]) - bar.n)
