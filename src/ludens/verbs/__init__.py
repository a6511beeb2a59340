"""A verb is one function, whose signature and docstring are its only declaration.

The command line, its help, sweeps and the reference page all read that declaration. The `verb`
decorator adds what every verb does about files.
"""

from ludens.verbs import args
from ludens.verbs.calling import Verb, verb, verb_named

__all__ = ["Verb", "args", "verb", "verb_named"]
