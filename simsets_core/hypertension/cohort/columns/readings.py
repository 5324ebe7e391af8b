"""How one field of a cohort is read, and that in words."""

import dataclasses
from dataclasses import dataclass

from simsets_core.hypertension.cohort.columns import avoiding, codes, fields
from simsets_core.hypertension.cohort.columns.fields import EXCLUDING, FIELDS
from simsets_core.hypertension.cohort.columns.questions import Question
from simsets_core.tables import Column
from simsets_core.text import abridged, listed


@dataclass
class Reading:
    """How one field is read.

    codes: for each column, what its codes mean.
    earlier: a survey's questions after whose no this one was left blank.
    """

    field: str
    columns: list[Column]
    codes: list[dict[str, str | None]] = dataclasses.field(default_factory=list)
    earlier: list[Column] = dataclasses.field(default_factory=list)
    units: str | None = None
    remark: str = ""
    questions: list[Question] = dataclasses.field(default_factory=list)

    @property
    def headings(self) -> str:
        return ", ".join(column.heading for column in self.columns)

    @property
    def how(self) -> str:
        if not self.columns:
            return f"absent; assumed: {FIELDS[self.field].if_absent}{self.remark}"
        free_text = [column for column in self.columns if codes.is_free_text(self.field, column)]
        understood = dict.fromkeys(
            f"{code or 'empty'} = {meaning}"
            for column, found in zip(self.columns, self.codes, strict=False)
            if column not in free_text
            for code, meaning in found.items()
            if meaning and code != meaning
        )
        parts = [self.remark or self.units or abridged(understood, 8)]
        if self.field == "avoid":
            parts += [
                f"a yes in {column.heading} = {listed(meant)}"
                for column in self.columns
                if (meant := avoiding.meant_by_yes(column)) and codes.is_yes_or_no(column)
            ]
        if self.field == "egfr" and fields.is_creatinine(self.columns[0].heading):
            parts.append("from serum creatinine, by CKD-EPI 2021")
        parts += [
            f"a mention in {it.heading} counts"
            for it in free_text
            if fields.rank("avoid", it.heading) is None
        ]
        if self.earlier:
            parts.append(f"empty after a no in {listed([it.heading for it in self.earlier], 'or')} = no")
        if self.field in EXCLUDING:
            parts.append("a yes leaves the row out")
        return "; ".join(filter(None, parts)) or "as written"
