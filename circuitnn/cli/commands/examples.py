"""`circuitnn examples`"""

from pathlib import Path
from typing import Annotated

import typer

from circuitnn.cli import options
from circuitnn.cli.output import print_json, say
from circuitnn.formats.files import atomic_file
from circuitnn.model.errors import CircuitError, Place, counted, listing


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put them.")] = Path("circuits"),
    format: options.Format = "text",
) -> None:
    """Copy the bundled circuits to a folder. No file that you changed is overwritten."""
    bundled = _bundled_folder()
    copies = {folder / file.relative_to(bundled): file.read_bytes() for file in sorted(bundled.rglob("*.*"))}
    if changed := [str(path) for path, data in copies.items() if path.exists() and path.read_bytes() != data]:
        cause = f"this would overwrite files that differ from the examples: {listing(changed)}"
        raise CircuitError(cause, Place(str(folder)), "Choose another folder, or remove them first.")
    for path, data in copies.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(path) as stream:
                stream.write(data)
    if format == "json":
        print_json({"folder": str(folder), "files": [str(path) for path in copies]})
    else:
        say(f"Copied {counted(len(copies), 'file')} to {folder}. Try: circuitnn run {folder / 'xor3.yaml'}")


def _bundled_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "circuits" if (package / "circuits").is_dir() else package.parent / "circuits"
