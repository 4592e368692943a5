"""Results as a gradebook, which is CSV with a row for each student."""

import csv
import io
import re
from collections.abc import Iterable

from circuitnn.api.verifying_files import FileResult
from circuitnn.formats.tables.writing import spreadsheet_text
from circuitnn.prove.verdict import Verdict

HEADER = "student,verdict,reason,share_right,gates,depth\n"
# What a spreadsheet would turn into another number or a date, such as 007, 1e5 or 3-4.
_NUMERIC = re.compile(r"(?![1-9]\d{0,14}$)\.?\d[-\d.,:/%eE ]*")


def gradebook(results: Iterable[FileResult]) -> str:
    """What `verify --format csv` prints, for the results of `verify_files`."""
    return HEADER + "".join(map(gradebook_row, results))


def gradebook_row(result: FileResult) -> str:
    student, reason = (spreadsheet_text(_one_line(text)) for text in (result.student, result.reason))
    cells: list[object] = [f"'{student}" if _NUMERIC.fullmatch(student) else student, result.status, reason]
    if isinstance(verdict := result.outcome, Verdict):
        share = verdict.share_right
        # Rounding must not show a wrong circuit as 1.
        share_text = None if share is None else f"{share if share == 1 else min(share, 0.999999):.6g}"
        cells += [share_text, verdict.gates, verdict.depth]
    else:
        cells += [None] * 3
    row = io.StringIO()
    # Quotes keep a spreadsheet that splits at semicolons from finding a formula after one.
    csv.writer(
        row, lineterminator="\n", quoting=csv.QUOTE_ALL if ";" in student + reason else csv.QUOTE_MINIMAL
    ).writerow(cells)
    return row.getvalue()


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
