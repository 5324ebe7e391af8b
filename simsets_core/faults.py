"""The report of a fault of ours, which is any exception but InputError. It holds nothing of the user's."""

import platform
import traceback
from importlib.metadata import version
from pathlib import PurePath

import simsets_core

APOLOGY = (
    "This is a fault in SimSets, not in what you gave it. "
    "Please report it with the text below, which holds none of your data."
)
_LIBRARIES = ("numpy", "scipy", "pandas", "streamlit")
_MOST_FRAMES = 12


def fault_report(error: BaseException) -> str:
    """The kind of `error`, the places in the code that it passed through, and the versions, a line each.

    An exception's message can quote a patient's values, and a full path can name the user. Both are left out.
    """
    frames = traceback.extract_tb(error.__traceback__)[-_MOST_FRAMES:]
    places = [
        f"  {PurePath(*PurePath(frame.filename).parts[-2:]).as_posix()}, line {frame.lineno}, in {frame.name}"
        for frame in frames
    ]
    versions = [
        f"SimSets {simsets_core.__version__}",
        f"Python {platform.python_version()} on {platform.system()}",
        *(f"{name} {version(name)}" for name in _LIBRARIES),
    ]
    return "\n".join([f"{type(error).__name__} at", *places, ", ".join(versions)])
