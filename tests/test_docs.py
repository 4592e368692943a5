"""Every command and code sample in the docs runs, page by page, beside a copy of circuits/.

A block whose first line is `# NAME.ext` is saved as that file. A command that ends in `# exits N` must
do so. `<!-- not run -->` exempts the block below it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run[^\n]*-->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w/.-]+\.\w+)\n")
PLAIN_COMMAND = re.compile(r"circuitnn [^|&;<>*?$`#]*(#.*)?")


def exit_status(command, cli):
    """A plain command of ours runs in this process, since starting Python takes longer than most do."""
    if PLAIN_COMMAND.fullmatch(command):
        return cli(*shlex.split(command, comments=True)[1:])[0]
    return subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, check=False).returncode


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, circuits, cli, tmp_path, monkeypatch):
    blocks = [block for exempt, *block in BLOCK.findall(page.read_text("utf-8")) if not exempt]
    if not any(language in ("sh", "python") for language, _ in blocks):
        pytest.skip("the page has no samples")
    shutil.copytree(circuits, tmp_path / "circuits")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # The Python blocks of a page share their names.
    names = {"__name__": "__main__"}
    for language, code in blocks:
        if name := FILE_NAME.match(code):
            Path(name[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(name[1]).write_text(code[name.end() :], "utf-8")
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            for command in filter(str.strip, code.replace("\\\n", "").splitlines()):
                wanted = re.search(r"# exits (\d+)", command)
                assert exit_status(command, cli) == (int(wanted[1]) if wanted else 0), command


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", re.sub(r"`[^`\n]*`", "", prose))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
