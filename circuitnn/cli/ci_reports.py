"""Results in the forms that CI systems read: JUnit XML, and GitHub's annotations."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from circuitnn.api.verifying_files import FileResult
from circuitnn.cli.output import printable
from circuitnn.cli.verdicts import replay_command, with_setting
from circuitnn.formats.files import atomic_file
from circuitnn.prove.verdict import Verdict
from circuitnn.render.cycles import cycle_table

# An undecided file is not skipped: CI must not turn green on it.
_JUNIT_TAGS = {"failed": "failure", "error": "error", "undecided": "error", "internal": "error"}
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def write_junit(results: Sequence[FileResult], path: Path) -> None:
    from xml.etree import ElementTree

    tags = [_JUNIT_TAGS.get(result.status) for result in results]
    totals = {
        "name": "circuitnn",
        "tests": str(len(results)),
        "failures": str(tags.count("failure")),
        "errors": str(tags.count("error")),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped="0")
    for result, tag in zip(results, tags, strict=True):
        file, text = (_NOT_IN_XML.sub("?", printable(each)) for each in (result.file, describe(result)))
        seconds = f"{result.seconds:.3f}"
        case = ElementTree.SubElement(
            suite, "testcase", classname="circuitnn", name=with_setting(file, result), file=file, time=seconds
        )
        attributes = {"type": result.status, "message": text.partition("\n")[0]} if tag else {}
        ElementTree.SubElement(case, tag or "system-out", attributes).text = text
    ElementTree.indent(root)
    with atomic_file(path) as stream:
        ElementTree.ElementTree(root).write(stream, "utf-8", xml_declaration=True)


def annotation(result: FileResult) -> str | None:
    """The workflow command that marks a bad result at its file and line, under GitHub Actions."""
    if os.environ.get("GITHUB_ACTIONS") != "true" or result.status not in _JUNIT_TAGS:
        return None
    place = result.outcome.place
    file = Path(place.file or result.file)
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    if file.resolve().is_relative_to(workspace):
        file = file.resolve().relative_to(workspace)
    name = _escaped(file.as_posix()).replace(":", "%3A").replace(",", "%2C")
    properties = f"file={name},line={place.line or 1},title=circuitnn {with_setting(result.status, result)}"
    return f"::error {properties}::{_escaped(describe(result))}"


def describe(result: FileResult) -> str:
    outcome = result.outcome
    if not isinstance(outcome, Verdict):
        return str(outcome)
    replay = [] if outcome.counterexample is None else [f"Replay it: {replay_command(result, outcome)}"]
    cycles = map(" ".join, cycle_table(outcome)) if outcome.cycles else ()
    return "\n".join([f"{outcome.status}: {outcome.headline}", *outcome.notes, *cycles, *replay])


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
