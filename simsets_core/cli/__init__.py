"""The `simsets` command. Each subcommand is a module here, imported only when it runs."""

import importlib
import io
import os
import sys
from contextlib import suppress

import click

import simsets_core
from simsets_core.checks import InputError

COMMANDS = ("app", "sets", "tradeoffs", "cohort", "mdp", "trial")
OUR_FAULT, REFUSED, STOPPED = 1, 2, 130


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
    """Runs a command line, by default the process's own, and returns the exit status.

    0: done. 2: refused, with a line or two on standard error. 1: a fault of ours, with a report. 130: stopped.
    """
    _prepare_streams()
    try:
        simsets.main(arguments, "simsets", standalone_mode=False)
        sys.stdout.flush()
    except click.Abort:
        click.echo("Stopped.", err=True)
        return STOPPED
    except click.ClickException as error:
        return _refuse(error.format_message())
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        _abandon_unwritten_output()
        if error.filename:
            return _refuse(f"{os.fsdecode(error.filename)}: {error.strerror}.")
        return _refuse(f"{error.strerror or type(error).__name__}. The output is incomplete.")
    except Exception as error:
        from simsets_core.faults import APOLOGY, fault_report

        click.echo(f"simsets: {APOLOGY}\n{fault_report(error)}", err=True)
        return OUR_FAULT
    return 0


def _refuse(message: str) -> int:
    print(f"simsets: {message}", file=sys.stderr)
    return REFUSED


def _prepare_streams() -> None:
    # Unbuffered, Python does not notice a write that a full disk cuts short.
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(io.FileIO(raw.fileno(), "w", closefd=False)))
    # Redirected output on Windows is cp1252, which lacks α, − and most users' labels.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _abandon_unwritten_output() -> None:
    """Python would try it again at exit, and fail aloud."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
