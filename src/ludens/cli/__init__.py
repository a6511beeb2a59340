"""The command line, made from the verbs' declarations. A verb is imported only to be run."""

from ludens.cli.program import app, main, run

__all__ = ["app", "main", "run"]
