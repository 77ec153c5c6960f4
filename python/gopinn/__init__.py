"""Solve differential equations by physics-informed learning.

>>> s = gopinn.solve("heat", set={"tolerance": 1e-8})
>>> s(x=[0.25, 0.5], t=1)["u"]
"""

from ._errors import Error, Failure, InputError, PredictionWarning
from ._solution import Solution
from ._solve import open, solve

__all__ = ["Error", "Failure", "InputError", "PredictionWarning", "Solution", "open", "solve"]
