"""The user's files, and the questions that they raise."""

from collections.abc import Hashable
from functools import partial

import streamlit as st

from simsets_core.checks import InputError
from simsets_core.mdp.uncertain.episodes import CUT_OFF, ENDS, UnclearEnding
from simsets_core.tables import ENCODINGS, READ_SUFFIXES, Column, Table
from simsets_core.tables.models import MODEL_SUFFIXES, ModelFile, open_model
from simsets_core.tables.models.archives import is_archive
from simsets_core.tables.models.parsing.fields import Fields, MissingColumn
from simsets_core.tables.models.parsing.spelling import Misspelling
from simsets_core.tables.models.reading import model_table
from simsets_core.text import quoted
from simsets_core.ui.model.state import Answers, ModelInputs
from simsets_core.ui.shell import widgets
from simsets_core.ui.shell.errors import AlreadySaid, naming
from simsets_core.ui.shell.escaping import plain
from simsets_core.ui.shell.files import Upload, upload
from simsets_core.ui.shell.results import long_run, remembered
from simsets_core.ui.shell.widgets import Bound, bind

_FIELD_TITLES = {
    "state": "State",
    "action": "Action",
    "next_state": "Next state",
    "probability": "Probability",
    "reward": "Reward",
    "cost": "Cost",
    "qaly": "QALYs",
    "epoch": "Epoch",
    "draw": "Draw",
    "count": "Count",
    "episode": "Episode of a log",
    "done": "Done, in a log",
}
_ENDINGS = {ENDS: "The episode ended", CUT_OFF: "The record was cut off"}


def model_upload(inputs: ModelInputs) -> Upload | None:
    return upload(
        "Model file",
        Bound(inputs.file, inputs.take_file, "file", inputs),
        MODEL_SUFFIXES,
        "A table of transitions, a matrix for each action, draws, counts or logged steps; or an .npz file.",
    )


def other_uploads(inputs: ModelInputs, file: Upload) -> None:
    with st.expander("Policies and rewards" if not is_archive(file.name) else "Policies", key="other tables"):
        upload(
            "Policies",
            bind(inputs, "policy_file", then=inputs.forget_policies),
            MODEL_SUFFIXES,
            "State and action. Add probability for a mixed policy, epoch, or policy to name several.",
        )
        if not is_archive(file.name):
            upload(
                "Rewards by epoch",
                bind(inputs, "rewards_file"),
                READ_SUFFIXES,
                "Epoch, state, optionally action, and reward (or cost and qaly). They add to the model's.",
            )
            upload(
                "Terminal rewards",
                bind(inputs, "terminal_file"),
                READ_SUFFIXES,
                "State, and its reward (or cost and qaly) after the last epoch.",
            )


def read_files(inputs: ModelInputs, file: Upload) -> tuple[Hashable, ModelFile]:
    """The model's file with its tables of rewards, and what they were read from."""
    key, opened = _opened(inputs, file)
    for title, extra, add in (
        ("The rewards", inputs.rewards_file, ModelFile.with_rewards),
        ("The terminal rewards", inputs.terminal_file, ModelFile.with_terminal),
    ):
        if extra:
            key = (key, title, extra.id)
            with naming(f"{title}, {extra.name}"):
                read = partial(add, opened, extra.content, name=extra.name, encoding=inputs.encoding)
                opened = remembered(title, key, read)
    return key, opened


def _opened(inputs: ModelInputs, file: Upload) -> tuple[Hashable, ModelFile]:
    source = f"The model, {file.name}"
    if is_archive(file.name):
        with naming(source):
            return file.id, remembered(
                "model file", file.id, lambda: open_model(file.content, name=file.name)
            )
    key: Hashable = (file.id, inputs.encoding)
    table = None
    try:
        with naming(source):
            table = long_run(
                "Reading", key, lambda _: model_table(file.content, file.name, {}, inputs.encoding)
            )
    finally:
        if inputs.encoding or (
            table.encoding if table else file.name.lower().endswith(("csv", "tsv", "txt"))
        ):
            with st.sidebar:
                widgets.select("Encoding", bind(inputs, "encoding"), {None: "Automatic", **ENCODINGS})
    answers = _answers_for(inputs, file.name, table)
    columns = {
        field: heading
        for field, heading in answers.columns.items()
        if heading == "" or (heading is not None and heading in table.headings)
    }
    key = (key, tuple(columns.items()), answers.meant, answers.last_step)
    try:
        read = partial(open_model, table, columns=columns, meant=answers.meant, last_step=answers.last_step)
        opened = long_run("Checking", key, lambda _: read())
        if not inputs.rewards_file:
            opened.require_amounts()
    except AlreadySaid:
        raise
    except UnclearEnding as doubt:
        _ask_about_ending(answers, doubt.question)
        raise AlreadySaid from None
    except InputError as error:
        st.error(plain(f"{source}: {error}"))
        if isinstance(error, Misspelling):
            _offer_to_keep(answers, error.labels)
        else:
            _column_form(answers, table, columns, is_open=isinstance(error, MissingColumn))
        raise AlreadySaid from None
    if opened.fields and (opened.fields.unused or columns):
        _column_form(answers, table, columns, is_open=False, found=opened.fields)
    if opened.last_step:
        with st.sidebar:
            widgets.select(
                "After a last step",
                bind(answers, "last_step")._replace(value=opened.last_step),
                _ENDINGS,
                help="A last step has an action and no next state. If the record was cut off, it is left out.",
            )
    return key, opened


def _ask_about_ending(answers: Answers, question: str) -> None:
    st.warning(plain(question))
    with st.container(horizontal=True):
        for last_step, words in _ENDINGS.items():
            if widgets.pressed(words, last_step):
                answers.last_step = last_step
                st.rerun()


def _answers_for(inputs: ModelInputs, name: str, table: Table) -> Answers:
    if inputs.answers.name != name and inputs.answers.headings != tuple(table.headings):
        inputs.answers = Answers()
    inputs.answers.name, inputs.answers.headings = name, tuple(table.headings)
    return inputs.answers


def _offer_to_keep(answers: Answers, labels: tuple[str, ...]) -> None:
    words = f"{quoted(labels[0])} is meant" if len(labels) == 1 else f"All {len(labels):,} are meant"
    if widgets.pressed(plain(words), "labels meant"):
        answers.meant += labels
        st.rerun()


def _column_form(
    answers: Answers, table: Table, columns: dict[str, str], *, is_open: bool, found: Fields | None = None
) -> None:
    with st.expander("Which column holds what", expanded=is_open), st.container(horizontal=True):
        for field, title in _FIELD_TITLES.items():
            column = found.used.get(field) if found else _usual(table, field)
            heading = columns.get(field, column.heading if column else "")
            shown = Bound(heading, bind(answers.columns, field).set, field, answers)
            widgets.select(
                title, shown, {"": "—", **{heading: heading for heading in table.headings}}, width=170
            )


def _usual(table: Table, field: str) -> Column | None:
    try:
        return Fields(table).peek(field)
    except InputError:
        return None
