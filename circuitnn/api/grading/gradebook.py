"""Results as a gradebook, which is CSV with a row for each student."""

import re
from collections.abc import Iterable
from pathlib import Path

from circuitnn.api.verifying_files import FileResult
from circuitnn.formats.tables.writing import quoted_cell, spreadsheet_text
from circuitnn.model.errors import escape_unprintable
from circuitnn.prove.verdict import Verdict

HEADER = "student,verdict,reason,share_right,gates,depth\n"
# What a spreadsheet would turn into another number or a date, such as 007, 1e5 or 3-4.
_NUMERIC = re.compile(r"(?![1-9]\d{0,14}$)\.?\d[-\d.,:/%eE ]*")


def gradebook(results: Iterable[FileResult]) -> str:
    """What `verify --format csv` prints, for the results of `verify_files`."""
    return HEADER + "".join(map(gradebook_row, results))


def gradebook_row(result: FileResult) -> str:
    outcome, place = result.outcome, result.outcome.place
    is_placed = place.file and place.line and not isinstance(outcome, Verdict)
    where = f"{Path(place.file or '').name}:{place.line}: " if is_placed else ""
    where = f"{result.setting}: {where}" if result.setting else where
    student, reason = (
        spreadsheet_text(escape_unprintable(text)) for text in (result.student, where + result.reason)
    )
    student = f"'{student}" if _NUMERIC.fullmatch(student) else student
    figures = _figures(outcome) if isinstance(outcome, Verdict) else ["", "", ""]
    return ",".join([quoted_cell(student), result.status, quoted_cell(reason), *figures]) + "\n"


def _figures(verdict: Verdict) -> list[str]:
    share = verdict.share_right
    # Rounding must not show a wrong circuit as 1.
    shown = None if share is None else f"{share if share == 1 else min(share, 0.999999):.6g}"
    return ["" if each is None else str(each) for each in (shown, verdict.gates, verdict.depth)]
