"""`simsets mdp`."""

from pathlib import Path
from typing import Any

import click

from simsets_core.checks import InputError
from simsets_core.cli.options import FILE, format_option, simulation_options
from simsets_core.cli.output import print_paragraphs, print_table, progress_bar
from simsets_core.mdp.exact import solve
from simsets_core.sets.kinds import BUDGET, NEAR_OPTIMAL, sets_of_kind
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE
from simsets_core.tables import label_key
from simsets_core.tables.models import end_states, read_model, read_policy
from simsets_core.text import abridged, quoted


@click.command("mdp")
@click.argument("file", type=FILE)
@click.option("--policy", type=FILE, help="A table of state and action.  [default: the optimal policy]")
@click.option("--horizon", type=int, help="The number of epochs, unless the file tells it.")
@click.option("--discount", type=float, help="[default: 1, unless the file tells it]")
@click.option("--state", help="Show only the state with this label.")
@simulation_options(f"{DEFAULT_BATCH_SIZE:,}")
@click.option("--budget", type=float, help="The loss allowed by --kind budget, in units of reward.")
@click.option("--workers", type=int, help="[default: all cores, for a large model]")
@format_option
def command(
    file: Path,
    policy: Path | None,
    horizon: int | None,
    discount: float | None,
    state: str | None,
    output: str,
    **options: Any,
) -> None:
    """Sets for your own model: a table of transitions, or an .npz file."""
    if (options["kind"] == BUDGET) != (options["budget"] is not None):
        raise InputError("--kind budget and --budget go together.")
    if policy and options["kind"] == NEAR_OPTIMAL:
        raise InputError("--kind near-optimal finds its own policy. Leave out --policy.")
    mdp = read_model(file, horizon, discount)
    labels = list(map(str, mdp.state_labels))
    if state is not None and state not in labels:
        alike = [label for label in labels if label_key(label) == label_key(state)]
        if len(alike) != 1:
            raise InputError(
                f"The model has no state {quoted(state)}. Its first are {', '.join(map(quoted, labels[:6]))}."
            )
        state = alike[0]
    control = read_policy(policy, mdp) if policy else solve(mdp).policy
    with progress_bar() as progress:
        settings = {name: value for name, value in options.items() if value is not None}
        sets, _ = sets_of_kind(mdp, control, **settings, progress=progress)
    if ends := [quoted(labels[index]) for index in end_states(mdp)]:
        click.echo(f"End states, which earn nothing: {abridged(ends, 10)}", err=True)
    index = None if state is None else labels.index(state)
    if output == "table":
        print_paragraphs(sets.description)
    table = sets.summary(index) if output == "table" else sets.to_frame(index, allowed_only=True)
    print_table(table, output, description=sets.description)
