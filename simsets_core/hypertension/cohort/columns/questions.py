"""What the user is asked about a file."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns.codes import MEANINGS
from simsets_core.hypertension.cohort.columns.fields import FIELDS
from simsets_core.tables import Column, Table
from simsets_core.text import abridged, listed, quoted


class Needs(Enum):
    COLUMN = auto()
    CODES = auto()
    UNITS = auto()
    OTHERS = auto()
    DOSES = auto()


class Doubt(NamedTuple):
    """A column that is not read, and might matter."""

    column: Column
    about: str | None = None
    """The field that it may bear on; None for a yes/no column that nothing explains."""
    suggested: bool = False
    """Whether it could be read as that field."""

    def __str__(self) -> str:
        if self.about is None:
            return f"{quoted(self.column.heading)} (a yes or no)"
        return (
            f"{quoted(self.column.heading)} (as {self.about})"
            if self.suggested
            else (f"{quoted(self.column.heading)} (bears on {self.about})")
        )


@dataclass(frozen=True)
class Question:
    """options: the headings, codes or units that the answer is among, the likeliest first."""

    needs: Needs
    words: str
    field: str = ""
    heading: str = ""
    options: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()


def no_column(field: str, table: Table, chosen: str | None = None) -> Question:
    label = FIELDS[field].label
    lack = (
        f"There is no column {quoted(chosen)} for “{label}”."
        if chosen
        else f"No column is headed as “{label}”."
    )
    hints = {
        "age": " It must be in years: dates of birth are not read.",
        "hdl": " No risk can be scored without it.",
    }
    hint = hints.get(field, "")
    return Question(Needs.COLUMN, f"{lack} Which is it?{hint} {table.listing()}", field)


def which_column(field: str, columns: list[Column]) -> Question:
    headings = tuple(column.heading for column in columns)
    words = f"Columns {listed([*map(quoted, headings)])} could each be “{FIELDS[field].label}”. Which is it?"
    return Question(Needs.COLUMN, words, field, options=headings)


def which_codes(field: str, column: Column, codes: tuple[str, ...]) -> Question:
    one, other = MEANINGS[field]
    about = "" if field == "sex" else f" for “{FIELDS[field].label}”"
    words = (
        f"Column {quoted(column.heading)} holds {abridged(map(quoted, codes), 6)}. "
        f"Which means {one}, and which {other}{about}?"
    )
    return Question(Needs.CODES, words, field, column.heading, codes)


def which_units(field: str, column: Column, likely: str, stated: str) -> Question:
    words = f"Column {quoted(column.heading)} looks like {likely}, not {stated}. Is it?"
    return Question(Needs.UNITS, words, field, column.heading, (likely,))


def about_doses(count: int) -> Question:
    rows = "1 row names" if count == 1 else f"{count:,} rows name"
    return Question(Needs.DOSES, f"{rows} a drug without its dose. Assume standard doses?", "drugs")


def about_others(doubts: list[Doubt]) -> Question:
    groups = {
        "Suggested for reading": [doubt for doubt in doubts if doubt.suggested],
        "No reading is suggested for": [doubt for doubt in doubts if not doubt.suggested],
    }
    lists = [f"{opening}: {', '.join(map(str, group))}." for opening, group in groups.items() if group]
    words = " ".join(["Columns that are not read could exclude a patient or change the results.", *lists])
    return Question(Needs.OTHERS, words, doubts=tuple(doubts))


class UnclearColumnsError(InputError):
    """Holds every open question; the message is the first, with the `Choices` that would answer it."""

    def __init__(self, questions: list[Question]) -> None:
        first = questions[0]
        likeliest = first.options[0] if first.options else "HEADING"
        answer = {
            Needs.COLUMN: f"columns={ {first.field: likeliest}!r}",
            Needs.CODES: f"codes={ {first.heading: dict.fromkeys(first.options[:4], '...')}!r}",
            Needs.UNITS: f"units={likeliest!r}",
            Needs.OTHERS: "others='ignore'), Choices(others='read') or Choices(columns=...",
            Needs.DOSES: "doses='standard') or Choices(doses='none'",
        }[first.needs]
        super().__init__(f"{first.words} Answer with choices=Choices({answer}).")
        self.questions = questions
