"""The `simsets` command. Each subcommand is a module here, imported only when it runs."""

import importlib
import os
import sys

import click

import simsets_core

COMMANDS = ("app", "sets", "tradeoffs", "cohort", "mdp", "trial")
REFUSED = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(simsets_core.__version__, prog_name="SimSets")
@click.pass_context
def simsets(context: click.Context) -> None:
    """Sets of treatments, or any actions, that do about as well. Alone, it opens the dashboard."""
    if context.invoked_subcommand is None:
        context.invoke(importlib.import_module(f"{__name__}.app").command)


def main(arguments: list[str] | None = None) -> int:
    """A command refuses by raising ValueError: a plain line on standard error, and exit status 2."""
    try:
        simsets.main(arguments, "simsets", standalone_mode=False)
    except click.Abort:
        click.echo("Stopped.", err=True)
        return 130
    except click.ClickException as error:
        message = error.format_message()
    except OSError as error:
        message = f"{os.fspath(error.filename)}: {error.strerror}." if error.filename else str(error)
    except ValueError as error:
        message = str(error)
    else:
        return 0
    print(f"simsets: {message}", file=sys.stderr)
    return REFUSED
