"""What a tab holds about the user's model. All of it belongs to one model, and none passes to the next."""

from dataclasses import dataclass, field, fields

from simsets_core.ui.model.examples import EXAMPLES
from simsets_core.ui.shell import link
from simsets_core.ui.shell.files import Upload
from simsets_core.ui.shell.link import linked
from simsets_core.ui.shell.state import part, replace_part

OWN = "My own file"
SOURCES = (*EXAMPLES, OWN)


@dataclass
class Answers:
    """About how to read a file. They outlive it, for a mended file of that name or with those headings."""

    name: str = ""
    headings: tuple[str, ...] = ()
    columns: dict[str, str | None] = field(default_factory=dict)
    """By field: a heading, "" for no column, or None to go by the usual headings."""
    meant: tuple[str, ...] = ()
    last_step: str | None = None


def _short_text(text: str) -> str:
    if len(text) > 20:
        raise ValueError(text)
    return text


@dataclass
class ModelInputs:
    """Texts are as typed, and an empty one or None stands for the model's own value."""

    source: str = linked("model", SOURCES[0], link.one_of(SOURCES))
    horizon: str = linked("horizon", "", _short_text)
    discount: str = linked("gamma", "", _short_text)
    cost_discount: str = linked("cost_gamma", "", _short_text)
    meant_discounts: tuple[str, ...] = ()
    willingness: float | None = linked("willingness", None, link.number(0, 1e15))
    margin: float | None = linked("indifference", None, link.number(0, 1e15))
    budget: float = linked("loss", 1.0, link.number())
    uncertain_kind: str | None = None
    """A model that is known shares its kind of set with the patient's pages."""
    against: str | None = None
    compared: tuple[str, ...] | None = None
    state: str | None = None
    start: str | None = None
    map_clicks: int = 0

    file: Upload | None = None
    file_name: str = ""
    """Of the file for which the other values were given."""
    encoding: str | None = None
    answers: Answers = field(default_factory=Answers)
    policy_file: Upload | None = None
    rewards_file: Upload | None = None
    terminal_file: Upload | None = None

    parked: dict[str, "ModelInputs"] = field(default_factory=dict, repr=False, compare=False)
    """The other sources' inputs, for a return to them."""

    def forget_policies(self) -> None:
        self.against = self.compared = None

    def take_file(self, file: Upload | None) -> None:
        """A file of another name is another model."""
        if file and self.file_name not in ("", file.name):
            fresh = ModelInputs(self.source, answers=self.answers, parked=self.parked)
            for each in fields(self):
                setattr(self, each.name, getattr(fresh, each.name))
        self.file, self.file_name = file, file.name if file else self.file_name


def switch_source(source: str) -> None:
    current = part(ModelInputs)
    current.parked[current.source] = current
    replace_part(current.parked.get(source) or ModelInputs(source, parked=current.parked))
