"""The conversation with the command, as internal/pipe describes it."""

import contextlib
import json
import subprocess
import weakref
from collections.abc import Mapping
from typing import IO, Any, cast

import numpy as np
from numpy.typing import NDArray

from gopinn_command import BINARY

from ._errors import Error, InputError

Message = dict[str, Any]
Columns = dict[str, NDArray[Any]]


class Closed(Error):
    """The command has ended."""


class Pipe:
    """One process of the command, which ends when this is closed or collected."""

    def __init__(self) -> None:
        # In a session of its own, a Ctrl-C reaches it only through us, and only if it is at work.
        self._process = subprocess.Popen(
            [BINARY, "pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._input, self._output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        self.close = weakref.finalize(self, _end, self._process)

    def send(self, request: Message, columns: Mapping[str, NDArray[np.float64]] | None = None) -> None:
        columns = columns or {}
        rows = next((column.size for column in columns.values()), 0)
        with contextlib.suppress(BrokenPipeError):  # The reply that does not come says so.
            self._input.write(json.dumps(request | {"names": list(columns), "rows": rows}).encode() + b"\n")
            for column in columns.values():
                self._input.write(column.astype("<f8", copy=False).tobytes())
            self._input.flush()

    def receive(self) -> tuple[Message, Columns]:
        line = self._output.readline()
        if not line.endswith(b"\n"):
            raise self._closed()
        reply: Message = json.loads(line)
        columns, size = {}, 8 * reply.get("rows", 0)
        for name in reply.get("names", []):
            if len(data := self._output.read(size)) < size:
                raise self._closed()
            columns[name] = np.frombuffer(data, "<f8").copy()
        return reply, columns

    def ask(self, request: Message, columns: Columns | None = None) -> tuple[Message, Columns]:
        self.send(request, columns)
        reply, columns = self.receive()
        check(reply)
        return reply, columns

    def interrupt(self) -> None:
        """Have a run write its checkpoint, and wait for that."""
        self._process.communicate()

    def _closed(self) -> Closed:
        return Closed(f"the gopinn command ended with status {self._process.wait()}")


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()  # A run survives that at any moment.
    with contextlib.suppress(BrokenPipeError), process:
        pass


def check(reply: Message) -> None:
    """Raise what a reply's status calls for."""
    if reply["status"] == 2:
        raise InputError(reply["error"])
    if reply["status"] != 0:
        raise Error(reply["error"])
