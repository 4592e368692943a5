"""Every command and code sample in the docs runs, page by page, beside a copy of circuits/.

A block whose first line is `# NAME.ext` is saved as that file. A command that ends in `# exits N` must
do so. `<!-- not run -->` exempts the block below it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run[^\n]*-->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) ([\w/.-]+\.\w+)\n")


def as_python(language, code):
    """A page becomes one program, so that its Python blocks share their names."""
    if name := FILE_NAME.match(code):
        return f"_save({name[1]!r}, {code[name.end() :]!r})\n"
    if language == "sh":
        commands = [line for line in code.replace("\\\n", "").splitlines() if line.strip()]
        return "".join(f"_run({command!r})\n" for command in commands)
    return code if language == "python" else ""


PRELUDE = r"""
def _save(name, text):
    from pathlib import Path
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")

def _run(command):
    import re, subprocess
    wanted = re.search(r"# exits (\d+)", command)
    status = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL).returncode
    assert status == (int(wanted[1]) if wanted else 0), f"{command} exited with {status}"
"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, circuits, tmp_path):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    program = "".join(as_python(language, code) for exempt, language, code in blocks if not exempt)
    if not program:
        pytest.skip("the page has no samples")
    shutil.copytree(circuits, tmp_path / "circuits")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + program],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)(?:#[^)]*)?\)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
