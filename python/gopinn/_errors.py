"""The command's exit statuses, as exceptions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._solution import Solution


class Error(Exception):
    """gopinn could not run, read or write something."""


class InputError(Error, ValueError):
    """The experiment, an option or a file is at fault."""


class Failure(Error):
    """The run finished and is saved, but its `solution` fails the verdict."""

    def __init__(self, message: str, solution: Solution) -> None:
        super().__init__(message, solution)
        self.solution = solution

    def __str__(self) -> str:
        return str(self.args[0])


class PredictionWarning(UserWarning):
    """A reason to doubt some predicted values."""
