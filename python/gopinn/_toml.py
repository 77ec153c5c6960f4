"""Python's values as an experiment file has them. Tables of numbers become files beside it."""

import csv
import json
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError

Keys = tuple[str, ...]


class Writer:
    """Writes values as TOML, and their tables into a folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def document(self, experiment: Mapping[str, Any]) -> str:
        return "\n".join(["", *self._pairs(experiment, ())])

    def override(self, key: str, value: Any) -> str:
        return f"{key}={self._value(value, tuple(key.split('.')))}"

    def _pairs(self, table: Mapping[str, Any], keys: Keys) -> list[str]:
        return [f"{_quoted(str(key))} = {self._value(value, (*keys, str(key)))}" for key, value in table.items()]

    def _value(self, value: Any, keys: Keys) -> str:
        if keys[-1] == "file" and not isinstance(value, (str, os.PathLike)):
            value = self._save(_columns(value), keys[-2:-1])
        elif keys == ("reference",) or len(keys) == 2 and keys[0] in ("data", "tables"):
            value = _with_file(value, keys)
        if isinstance(value, os.PathLike):
            value = os.fsdecode(value)
        elif isinstance(value, (np.ndarray, np.generic)):
            value = value.tolist()
        if isinstance(value, (str, bool)):
            return _quoted(value)
        if isinstance(value, (int, float)):
            return repr(value)
        if isinstance(value, complex):
            return _quoted(f"{value.real!r} + ({value.imag!r})*i")
        if isinstance(value, Mapping):
            return "{ " + ", ".join(self._pairs(value, keys)) + " }"
        if isinstance(value, (list, tuple)):
            return "[" + ", ".join(self._value(item, (*keys, "")) for item in value) + "]"
        raise InputError(f"{'.'.join(keys)}: an experiment cannot hold a value of type {type(value).__name__}")

    def _save(self, columns: Mapping[str, Any], name: Keys) -> Path:
        cells: dict[str, list[Any]] = {}
        for key, column in columns.items():
            values = np.ma.asarray(column)
            if values.dtype.kind in "mM":
                raise InputError(f"{'.'.join(name)}: the column {key} holds dates or durations; give them as numbers")
            parts = {key + "_re": values.real, key + "_im": values.imag} if values.dtype.kind == "c" else {key: values}
            for part, numbers in parts.items():
                # pandas writes a gap as <NA>, and csv writes the None of a masked entry as an empty cell.
                cells[part] = [None if str(v) == "<NA>" else v for v in numbers.ravel().tolist()]
        shapes = {key: np.shape(column) for key, column in columns.items()}
        if len(set(shapes.values())) > 1:
            raise InputError(f"{'.'.join(name)}: the columns must have one shape, and have {shapes}")
        path = Path(tempfile.mkdtemp(dir=self._folder), re.sub(r"\W", "_", "".join(name)) + ".csv")
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(cells), *zip(*cells.values())])
        return path


def _quoted(value: str | bool) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON's escapes are TOML's too.


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns") or isinstance(value, np.ndarray) and value.dtype.names is not None


def _is_column(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return not any(isinstance(item, str) for item in value)
    return not _is_frame(value) and np.ndim(value) > 0


def _columns(table: Any) -> dict[str, Any]:
    """Return the columns of a mapping, a structured array or a data frame, whose index counts if it has a name."""
    if isinstance(table, Mapping):
        return dict(table)
    if not _is_frame(table):
        raise InputError("a table needs names for its columns: give a data frame, or a dict of arrays")
    if any(getattr(getattr(table, "index", None), "names", [])):
        table = table.reset_index()
    return {str(name): table[name] for name in (table.columns if hasattr(table, "columns") else table.dtype.names)}


def _with_file(entry: Any, keys: Keys) -> Any:
    """Return an entry of [data] or [tables] with any columns in it moved under its key `file`."""
    if not isinstance(entry, Mapping):
        if not hasattr(entry, "shape"):
            return entry
        entry = {"file": entry}
    columns = {key: value for key, value in entry.items() if key != "file" and _is_column(value)}
    entry = {key: value for key, value in entry.items() if key not in columns}
    if columns and "file" in entry:
        raise InputError(f"{'.'.join(keys)}: give either a file or columns, and not both")
    if columns:
        entry["file"] = columns
    if "sigma" in columns:
        entry["sigma"] = "sigma"
    if keys[0] == "tables" and not isinstance(entry.get("file", ""), (str, os.PathLike)):
        names = list(_columns(entry["file"]))
        entry.setdefault("column", names[-1])
        entry.setdefault("of", [name for name in names if name != entry["column"]])
    return entry
