"""A model as NumPy arrays in an .npz file. Nothing is ever unpickled."""

import os
from typing import Any

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.mdp.finite import FiniteMDP
from simsets_core.tables import files
from simsets_core.tables.reading import Source
from simsets_core.text import quoted

VERSION = 1


class Arrays(dict[str, np.ndarray]):
    unused: list[str]
    """The names of the arrays that the format does not know, which are not read."""


_LIST_FORM = ("state", "action", "next_state", "probability", "reward")
_OPTIONS = ("terminal", "allowed", "state_labels", "action_labels")
_KNOWN = {
    "transitions",
    "rewards",
    "epoch",
    "horizon",
    "discount",
    "policy",
    "version",
    *_LIST_FORM,
    *_OPTIONS,
}


def is_archive(name: str) -> bool:
    return name.lower().endswith(".npz")


def arrays_in(source: Source, name: str | None) -> Arrays | None:
    """The arrays of an .npz file; None if the name says that `source` is not one."""
    given = name or (os.fspath(source) if isinstance(source, str | os.PathLike) else "")
    if not (isinstance(source, str | os.PathLike | bytes) and is_archive(given)):
        return None
    data, name = files.load(source, name)
    kind = "an .npz file of plain arrays (objects are never unpickled; use dtype=str for labels)"
    with files.refusing_damage(name, kind):
        archive = files.open_archive(data, name)
        members = {member.removesuffix(".npy"): member for member in archive.namelist()}
        arrays = Arrays(
            (key, np.lib.format.read_array(archive.open(member), allow_pickle=False))
            for key, member in members.items()
            if key in _KNOWN
        )
    arrays.unused = [key for key in members if key not in _KNOWN]
    # Narrow types grow when they become floats.
    files.check_bytes(name, sum(8 * array.size for array in arrays.values()))
    if (version := _scalar(arrays, "version", VERSION)) != VERSION:
        raise InputError(f"{quoted(name)} has version {version!r}, and this SimSets reads version {VERSION}.")
    for key, array in arrays.items():
        if array.dtype.kind not in ("biufUS" if key.endswith("_labels") else "biuf"):
            raise InputError(f"{key} has dtype {array.dtype}; save it as real numbers.")
    return arrays


def required(arrays: Arrays, key: str) -> np.ndarray:
    if key not in arrays:
        raise InputError(
            f"The .npz file has no array {key!r}. Save it by name, as in np.savez(file, {key}=...)."
        )
    return arrays[key]


def _scalar(arrays: Arrays, key: str, default: Any) -> Any:
    if key in arrays and arrays[key].size != 1:
        raise InputError(f"{key} has shape {arrays[key].shape}; it must be one number.")
    return arrays[key].item() if key in arrays else default


def own_horizon(arrays: Arrays) -> float | None:
    if "horizon" in arrays:
        return _scalar(arrays, "horizon", None)
    if "probability" in arrays:
        return _count(arrays, "epoch") if "epoch" in arrays else None
    transitions = required(arrays, "transitions")
    return len(transitions) if transitions.ndim == 4 else None


def own_discount(arrays: Arrays) -> float:
    return _scalar(arrays, "discount", 1.0)


def model_from(arrays: Arrays, horizon: float, discount: float) -> FiniteMDP:
    options: dict[str, Any] = {key: arrays[key] for key in _OPTIONS if key in arrays}
    for key in options.keys() & {"state_labels", "action_labels"}:
        labels = options[key].ravel()
        options[key] = (
            np.char.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels
        ).tolist()
    options |= {"horizon": horizon, "discount": discount}
    if "probability" not in arrays:
        return FiniteMDP(required(arrays, "transitions"), required(arrays, "rewards"), **options)
    lists: dict[str, Any] = {key: required(arrays, key) for key in _LIST_FORM}
    return FiniteMDP.from_outcomes(
        **lists,
        epoch=arrays.get("epoch"),
        n_states=len(options.get("state_labels", ())) or _count(arrays, "state", "next_state"),
        n_actions=len(options.get("action_labels", ())) or _count(arrays, "action"),
        **options,
    )


def _count(arrays: Arrays, *keys: str) -> int:
    return 1 + max(int(checks.index_array(key, arrays[key], checks.MAX_CELLS).max(initial=0)) for key in keys)
