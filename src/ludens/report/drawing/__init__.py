"""Drawing figures with Matplotlib's object interface.

Each kind of figure has a module in `kinds` that turns it into `Sketch` panels.
"""

from ludens.report.drawing.canvas import picture_file, plot, render_panels, svg_panels

__all__ = ["picture_file", "plot", "render_panels", "svg_panels"]
