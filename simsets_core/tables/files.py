"""Getting at a user's file, and the limits that are checked before it is unpacked."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simsets_core.checks import InputError
from simsets_core.text import quoted

MAX_BYTES = 250 * 10**6
MAX_CELLS = 20 * 10**6
INSTRUCTIONS = "Instructions"
"""The title of a template's sheet that holds no data."""

File = str | os.PathLike[str] | bytes


class LimitError(InputError):
    """A file is larger than a stated limit."""


def load(source: File, name: str | None) -> tuple[bytes, str]:
    """The file's content and its name."""
    if isinstance(source, bytes):
        data, name = source, name or "the file"
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        name = name or path.name
        try:
            check_bytes(name, path.stat().st_size, "holds")
            data = path.read_bytes()
        except OSError as error:
            raise InputError(f"{quoted(str(path))} cannot be read: {error.strerror}.") from error
    else:
        raise InputError(f"source must be a path, bytes or a DataFrame, not {type(source).__name__}.")
    check_bytes(name, len(data), "holds")
    if not data:
        raise InputError(f"{quoted(name)} is empty.")
    return data, name


def check_bytes(name: str, size: int, verb: str = "unpacks to") -> None:
    if size > MAX_BYTES:
        raise LimitError(
            f"{quoted(name)} {verb} {-(-size // 10**6):,} MB, and the limit is {MAX_BYTES // 10**6} MB. "
            "Remove what is not needed, or split it."
        )


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise too_many_cells(name, f"{rows:,} rows and {columns:,} columns")


def too_many_cells(name: str, extent: str) -> LimitError:
    return LimitError(
        f"{quoted(name)} spans {extent}, and the limit is {MAX_CELLS:,} cells. "
        "Remove what is not needed, such as stray cells far from the table."
    )


def open_archive(data: bytes, name: str) -> zipfile.ZipFile:
    """A zip archive within the limit. `zipfile` never unpacks more than the sizes checked here."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(name, sum(member.file_size for member in archive.infolist()))
    return archive


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """Parsers fail on a damaged file with errors of many types; the user gets one plain message."""
    try:
        yield
    except LimitError:
        raise
    except Exception as error:
        raise InputError(
            f"{quoted(name)} cannot be read as {kind}: it is cut short, damaged, locked with a password "
            "or of another kind. Save it again."
        ) from error
