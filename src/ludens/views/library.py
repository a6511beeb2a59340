"""The view of a converted game."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.library.saving import Conversion
from ludens.results import Block, Text
from ludens.views import View
from ludens.views.grids import grid_text


class ConversionView(View[Conversion]):
    def heading(self) -> str:
        return f"Converted to {self.shown.format}"

    def describe(self) -> Sequence[Block]:
        blocks = [Text(self.shown.text or f"Wrote {self.shown.output}.")]
        if other := self.shown.stand_in:
            name = other.name + (f" ({grid_text(self.shown.grid)})" if self.shown.grid else "")
            blocks.append(Text(f"This is another game, {name}: {other.why}.", "warning"))
        return blocks

    def content(self) -> Mapping[str, Any]:
        return {"format": self.shown.format, "output": self.shown.output, "text": self.shown.text}
