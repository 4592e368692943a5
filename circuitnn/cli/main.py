"""The entry point: it finds the command, and turns every way of ending into an exit status."""

import gc
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

import circuitnn
from circuitnn.cli.output import EXIT_STATUS, complain, discard, printing_warnings, say
from circuitnn.formats.access import writing_job
from circuitnn.model.errors import CircuitError, InternalError, TrainingFailed, Undecided, as_circuit_error

COMMANDS = (
    "run",
    "verify",
    "compile",
    "train",
    "score",
    "robust",
    "explain",
    "synth",
    "convert",
    "draw",
    "info",
    "examples",
)
# What a shell reports for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141
# The parameters, of any command, that name a file to write.
_OUTPUT_PARAMETERS = ("output", "junit", "vcd")
_ERROR_STATUS = {TrainingFailed: "failed", Undecided: "undecided", InternalError: "internal"}


def main() -> None:
    # The widest bus has 19,729 decimal digits.
    sys.set_int_max_str_digits(0)
    # Circuits are millions of objects that hold no cycles, so frequent collections only cost time.
    gc.set_threshold(100_000, 20, 100)
    for name in ("stdout", "stderr"):
        # A stream that the shell closed is None.
        setattr(sys, name, getattr(sys, name) or Path(os.devnull).open("w"))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="backslashreplace")
    status = execute(sys.argv[1:])
    if status in (EXIT_STATUS["error"], _PIPE_CLOSED):
        # Python flushes stdout at exit, which would fail again and change the status.
        discard(sys.stdout)
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    try:
        _application(arguments)(list(arguments), prog_name="circuitnn")
    except SystemExit as end:
        # Typer and Rich answer a closed pipe by exiting with status 1.
        return _PIPE_CLOSED if isinstance(end.__context__, BrokenPipeError) else int(end.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        return _report(error)
    return 0


def _application(arguments: Sequence[str]) -> typer.Typer:
    application = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown" if sys.stdout.isatty() else None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_options)
    # Importing only the command that was asked for keeps start-up short.
    first = arguments[0] if arguments else ""
    for name in [first] if first in COMMANDS else [] if first == "--version" else COMMANDS:
        application.command(name)(
            _guarded(name, importlib.import_module(f"circuitnn.cli.commands.{name}").command)
        )
    return application


def _print_version(asked: bool) -> None:
    if asked:
        say(f"circuitnn {circuitnn.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Simulate, prove, train and compile circuits whose gates are perceptrons.

    Exit status: 0 proved or passed, 1 failed, 2 bad input, 3 undecided, 4 a fault in circuitnn.
    """


def _guarded(name: str, command: Callable[..., int | None]) -> Callable[..., None]:
    """The command as Typer is to run it: it spares the files that it reads, and ends with an exit status."""
    # A parameter whose type is a NamedTuple stands for the options in that. Those of the reader come last.
    parameters, groups = list[inspect.Parameter](), {}
    for each in sorted(
        inspect.signature(command).parameters.values(), key=lambda each: each.name == "reader"
    ):
        if hasattr(each.annotation, "_fields"):
            groups[each.name] = each.annotation
        parameters += (
            inspect.signature(groups[each.name]).parameters.values() if each.name in groups else [each]
        )

    @wraps(command)
    def run(**values: Any) -> None:
        for key, group in groups.items():
            values[key] = group(*map(values.pop, group._fields))
        # `train` names its outputs itself, since it alone may write to its own file.
        outputs = [] if name == "train" else [values[key] for key in _OUTPUT_PARAMETERS if values.get(key)]
        try:
            try:
                with writing_job(outputs), printing_warnings():
                    status = command(**values)
            finally:
                sys.stdout.flush()
        except Exception as error:
            status = _report(error)
        raise typer.Exit(status or 0)

    # Typer makes the options from these two.
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _report(error: Exception) -> int:
    """Print what went wrong, and give the exit status."""
    if isinstance(error, BrokenPipeError):
        return _PIPE_CLOSED
    if isinstance(error, OSError):
        error = CircuitError(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    error = as_circuit_error(error)
    status = _ERROR_STATUS.get(type(error), "error")
    complain(status, str(error))
    return EXIT_STATUS[status]
