"""Reading and writing users' tables, in the usual formats. Nothing here knows any medicine."""

from simsets_core.tables.decoding import ENCODINGS
from simsets_core.tables.joining import join_tables
from simsets_core.tables.reading import READ_SUFFIXES, Source, read_table
from simsets_core.tables.table import Column, Table, label_key, name_key
from simsets_core.tables.writing import (
    FORMATS,
    atomic_file,
    check_destination,
    table_bytes,
    write_table,
    write_to,
)

__all__ = [
    "ENCODINGS",
    "FORMATS",
    "READ_SUFFIXES",
    "Column",
    "Source",
    "Table",
    "atomic_file",
    "check_destination",
    "join_tables",
    "label_key",
    "name_key",
    "read_table",
    "table_bytes",
    "write_table",
    "write_to",
]
