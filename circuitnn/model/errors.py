"""The errors that users see, and the place in a file that they point to."""

import importlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple

_MOST_CANDIDATES = 20_000


class LoopLine(int):
    """A line in the body of a loop, on one pass. It goes wherever a line goes, so errors name the pass."""

    variables: Sequence[str]
    values: Sequence[int]

    @classmethod
    def of(cls, line: int, variables: Sequence[str], values: Sequence[int]) -> LoopLine:
        made = cls(line)
        made.variables, made.values = variables, values
        return made

    def __bool__(self) -> bool:
        # Python data has loops but no lines, and `line or None` must not drop the pass.
        return True


class Place(NamedTuple):
    """A file and a 1-based line. Things built in code have neither."""

    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        line = int(self.line or 0)
        where = (f"{self.file}:{line}" if self.file else f"line {line}") if line else self.file or ""
        return ": ".join(filter(None, (where, self.loop_pass)))

    @property
    def loop_pass(self) -> str:
        """`with i = 3`, or nothing outside a loop."""
        if not isinstance(self.line, LoopLine):
            return ""
        pairs = zip(self.line.variables, self.line.values, strict=True)
        return "with " + ", ".join(f"{variable} = {value}" for variable, value in pairs)


NOWHERE = Place()


class CircuitError(Exception):
    """Bad input or usage: what is wrong, where, and a way out. `details` are lines that show the fault."""

    def __init__(
        self, cause: str, place: Place = NOWHERE, hint: str = "", details: Sequence[str] = ()
    ) -> None:
        super().__init__(cause, place, hint)
        self.cause, self.place, self.hint, self.details = cause, place, hint, tuple(details)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if str(self.place) else self.message

    @property
    def message(self) -> str:
        """All but the place."""
        return "\n  ".join([self.cause, *self.details, *filter(None, [self.hint])])

    def at(self, place: Place) -> CircuitError:
        """This error, placed by a caller if the code that raised it knew no file or line."""
        return self if self.place != NOWHERE else self.moved(place)

    def moved(self, place: Place) -> CircuitError:
        return type(self)(self.cause, place, self.hint, self.details)


class TrainingFailed(CircuitError):
    """The file is sound, but its trained gates did not learn their target."""


class Undecided(CircuitError):
    """The input is sound, but the answer could not be established."""


class NeedsOption(CircuitError):
    """The way out is an option that says how to read the file, such as --top."""


class InternalError(CircuitError):
    """A fault in circuitnn itself, as reported for one of many files or at the end of a command."""


class CircuitWarning(UserWarning):
    """Valid input that is unlikely to mean what was intended. Python itself prints the place."""

    def __init__(self, cause: str, place: Place = NOWHERE, hint: str = "") -> None:
        super().__init__(cause, place, hint)
        self.cause, self.place, self.hint = cause, place, hint

    def __str__(self) -> str:
        return f"{self.cause}\n  {self.hint}"

    def issue(self) -> None:
        file, line = self.place.file or "<circuit>", self.place.line or 0
        warnings.warn_explicit(self, CircuitWarning, file, line, "circuitnn")


@contextmanager
def errors_at(place: Place) -> Iterator[None]:
    """Give this place to an error that has none. A loop over all gates is quicker with `at`."""
    try:
        yield
    except CircuitError as error:
        raise error.at(place) from None


def as_circuit_error(error: Exception, place: Place = NOWHERE) -> CircuitError:
    """An exception that was caught, as users are to see it. One that we did not expect asks for a report."""
    import traceback

    # Python's warning filters can raise one.
    if isinstance(error, CircuitWarning):
        return CircuitError(error.cause, error.place, error.hint)

    if isinstance(error, CircuitError):
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        return CircuitError("there is not enough memory for this job", place)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    origin = f"{'/'.join(PurePath(frame.filename).parts[-2:])}, line {frame.lineno}"
    return InternalError(
        f"circuitnn hit an internal error: {type(error).__name__}: {error} (in {origin})",
        place,
        "Please report it, with this message, the command, its files and `circuitnn --version`.",
    )


def did_you_mean(name: str, candidates: Iterable[str], otherwise: str = "", cutoff: float = 0.5) -> str:
    """A hint that names the candidate nearest to a misspelt name. `cutoff` is the least similarity."""
    import difflib

    by_spelling = {candidate.lower(): candidate for candidate in islice(candidates, _MOST_CANDIDATES)}
    nearest = difflib.get_close_matches(name.lower()[:100], by_spelling, n=1, cutoff=cutoff)
    return f"Did you mean '{by_spelling[nearest[0]]}'?" if nearest else otherwise


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names joined for a message, cut short when there are many."""
    everything = list(names)
    shown = ", ".join(everything[:most])
    return f"{shown} and {len(everything) - most:,} more" if len(everything) > most else shown


def escape_unprintable(text: str) -> str:
    """One line, with each unprintable character spelt as in a Python string."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def counted(count: int, noun: str) -> str:
    """`1 gate`, `2,048 gates`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise CircuitError(
            f"this needs {module.partition('.')[0]}, which comes with the '{extra}' extra",
            hint=f'In your circuitnn checkout, run: pip install ".[{extra}]"',
        ) from error
