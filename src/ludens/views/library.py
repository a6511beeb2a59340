"""The view of a converted game."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.library.saving import Conversion
from ludens.results import Block, Text
from ludens.views import View


class ConversionView(View[Conversion]):
    def heading(self) -> str:
        return f"Converted to {self.shown.format}"

    def describe(self) -> Sequence[Block]:
        return [Text(self.shown.text or f"Wrote {self.shown.output}.")]

    def content(self) -> Mapping[str, Any]:
        return {"format": self.shown.format, "output": self.shown.output, "text": self.shown.text}
