"""Running the program, and turning what goes wrong into one message and an exit status."""

import difflib
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from ludens.cli.commands import command
from ludens.cli.help import write_contents
from ludens.cli.terminal import INTERRUPTED_STATUS, complain
from ludens.runtime.budget import Progress
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import work_is_abandoned
from ludens.runtime.version import __version__
from ludens.verbs.declarations import declaration, declarations

_BAD_INPUT_STATUS = 2
_FAILED_OUTPUT_STATUS = 1
_OBJECTS_PER_COLLECTION = 200_000
_SPELLINGS = {"analyse": "analyze"}


class Contents(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if declaration(name := _SPELLINGS.get(cmd_name, cmd_name)):
            return command(name)
        near = difflib.get_close_matches(cmd_name[:100].lower(), declarations(), n=1, cutoff=0.7)
        advice = "`ludens --help` lists them, and `ludens analyze GAME` explains a game."
        raise InputError(
            f"Unknown command {quoted(cmd_name)}. "
            + (f"Did you mean {quoted(near[0])}?" if near else advice)
        )

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        write_contents(formatter)


app = typer.Typer(
    cls=Contents,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(
    invoke_without_command=True,
    epilog="Try: ludens analyze stag-hunt\n\nFor options and an example: ludens COMMAND --help",
)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Game theory: describe a strategic situation once, then ask what happens in it."""
    if version or not context.invoked_subcommand:
        print(f"ludens {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: Sequence[str]) -> int:
    """Run one command in this process, and return its exit status."""
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    try:
        return app(list(arguments), prog_name="ludens", standalone_mode=False) or 0
    except InputError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(_usage_message(error))
    except typer.Abort:
        return INTERRUPTED_STATUS
    return _BAD_INPUT_STATUS


def _usage_message(error: typer.TyperException) -> str:
    message = error.format_message().removesuffix(".") + "."
    context = getattr(error, "ctx", None)
    return f"{message} See `{context.command_path} --help`." if context else message


def main() -> NoReturn:
    """The ``ludens`` program."""
    # A small command is mostly imports, which make no garbage: looking for it only costs time.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    Progress.logged = True
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # It was closed before the program began.
            setattr(sys, stream, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(str(error))
        # A normal exit would try to flush again, and report that it failed.
        os._exit(_FAILED_OUTPUT_STATUS)
    if work_is_abandoned():
        # A normal exit would wait for the thread that is still in a call nobody wants.
        os._exit(status)
    gc.freeze()  # Spares the collection at exit.
    sys.exit(status)
