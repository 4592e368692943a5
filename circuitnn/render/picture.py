"""The Picture: a finished drawing in one format."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

from circuitnn.model.errors import counted

FORMATS = ("svg", "png", "dot", "html")


@dataclass(frozen=True, repr=False)
class Picture:
    """`note` says what is shown, which is not the `whole` of something large. It displays in notebooks."""

    data: bytes
    format: str
    note: str
    whole: bool = True

    def __repr__(self) -> str:
        return f"<Picture of {self.note}: {self.format}, {counted(len(self.data), 'byte')}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        if self.format == "png":
            return {"image/png": b64encode(self.data).decode()}
        text = self.data.decode()
        if self.format == "html":
            style = "width: 100%; height: 820px; border: 0"
            return {"text/html": f'<iframe title="circuit" style="{style}" srcdoc="{escape(text)}"></iframe>'}
        return {"image/svg+xml" if self.format == "svg" else "text/plain": text}
