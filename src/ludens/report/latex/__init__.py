"""Descriptions as LaTeX: a whole document, whose pieces also paste into an article or a slide.

So no piece uses a macro of ours, and each shrinks to the width and height that it is given.
"""

from ludens.report.latex.documents import document

__all__ = ["document"]
