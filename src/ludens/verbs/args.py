"""The types of the verbs' arguments, each with its spelling and, if it is shared, its meaning."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

from ludens.verbs import spellings as read
from ludens.verbs.spellings import Spelling

# Python's own types need no alias.
PLAIN = {
    "int": Spelling("N", read.whole),
    "float": Spelling("X", read.real),
    "str": Spelling("NAME"),
    "bool": Spelling("", read.truth),
    "Any": Spelling("TEXT"),
}

File = Annotated[str | os.PathLike[str], Spelling("FILE")]
Address = Annotated[str, Spelling("ADDRESS")]
Folder = Annotated[str | os.PathLike[str], Spelling("FOLDER")]
# In Python these also take the object that the file, name or list stands for.
Source = Annotated[Any, Spelling("FILE")]
Name = Annotated[Any, Spelling("NAME")]
Names = Annotated[Any, Spelling("NAME", words=None)]
ListedNames = Annotated[Any, Spelling("NAME", read.items, words=None)]
TwoNames = Annotated[Sequence[Any], Spelling("NAME NAME", words=2)]
Texts = Annotated[Any, Spelling("TEXT", words=None)]
List = Annotated[Any, Spelling("LIST")]
Condition = Annotated[str | None, Spelling("CONDITION")]
Column = Annotated[Any, Spelling("COLUMN")]
Player = Annotated[Any, Spelling("PLAYER")]
Players = Annotated[Any, Spelling("PLAYER", words=None)]
Games = Annotated[Any, Spelling("GAME", words=None)]
Move = Annotated[str | tuple[Any, Any, int], Spelling("ACTOR,TARGET,ROUND")]

Probability = Annotated[float, Spelling("P", read.chance)]
ExactProbability = Annotated[Any, Spelling("P", read.exact_chance)]
ProbabilityOrPrior = Annotated[Any, Spelling("P", read.chance_or_prior)]
Length = Annotated[float, Spelling("N", read.length)]
Repeats = Annotated[float | str | None, Spelling("N|inf", read.length)]
Numbers = Annotated[Any, Spelling("X,X,...", read.reals, words=None)]
Mixtures = Annotated[Any, Spelling("P,P,...", read.mixtures, words=None)]
Choices = Annotated[Any, Spelling("MOVE=X,...", read.items, words=None)]
Beliefs = Annotated[Any, Spelling("TEXT", read.one_or_each, words=None)]
Pairs = Annotated[Mapping[Any, Any], Spelling("WORD=WORD", read.pairs, words=None)]
Weights = Annotated[Mapping[str, float], Spelling("NAME=X", read.pairs, None, read.real)]
Definitions = Annotated[Mapping[str, Any], Spelling("NAME=TEXT", read.definitions, words=None)]
Counts = Annotated[Mapping[Any, float], Spelling("NAME=COUNT", read.counts, None, read.real)]

Game = Annotated[
    Any,
    Spelling(
        "GAME",
        meaning="A file, a name from `ludens list games` such as `hawk-dove:value=2,cost=6`, or a "
        "matrix such as `[[3,0],[5,1]]`. In Python, anything that `ludens.load` takes.",
    ),
]
Kind = Annotated[
    str | None,
    Spelling(
        "KIND",
        meaning="How to read a table with one number in each cell: `zero-sum` or `symmetric`. Or "
        "`pairs`, if a cell such as 0,5 holds two payoffs.",
    ),
]
Seed = Annotated[
    int | None,
    Spelling(
        "N", read.whole, meaning="Makes sampling repeatable. By default a new seed is reported."
    ),
]
TimeLimit = Annotated[
    float | None,
    Spelling("SECONDS", read.real, meaning="Stop after this long, with what is known by then."),
]
Workers = Annotated[
    int | None, Spelling("N", read.whole, meaning="How many threads to use; by default all cores.")
]
Cluster = Annotated[
    Any,
    Spelling(
        "local|ADDRESS",
        meaning="Run on worker processes: `local`, or a Dask scheduler's address. In Python, also "
        "a Dask client.",
    ),
]

StageGame = Annotated[Any, Spelling("GAME", meaning="The game that is played in each round.")]
Rounds = Annotated[
    float | None,
    Spelling(
        "N",
        read.length,
        meaning="The number of rounds in a match, by default 200, or `inf` for the long run.",
    ),
]
Continuation = Annotated[
    float | None,
    Spelling("P", read.chance, meaning="Instead of a number of rounds, the chance of another."),
]
Noise = Annotated[
    float, Spelling("P", read.chance, meaning="The chance that a move comes out as another.")
]
Misperception = Annotated[
    float, Spelling("P", read.chance, meaning="The chance that a player mistakes the other's move.")
]
Network = Annotated[
    Any,
    Spelling(
        "GRAPH",
        meaning="Who meets whom: `ring`, `line`, `lattice`, `star`, `complete`, `ring:reach=5` or "
        "a file of links. In Python, also a list of links or a NetworkX graph.",
    ),
]
Rules = Annotated[
    Mapping[str, Any] | None,
    Spelling(
        "NAME=RULE",
        read.definitions,
        words=None,
        meaning="A rule of your own, such as `copy=D(you, me, last)`. In Python, a mapping.",
    ),
]
StrategyFile = Annotated[
    Any,
    Spelling(
        "FILE", meaning="A file of rules and strategies, to use by name. In Python, also a mapping."
    ),
]
Columns = Annotated[
    Mapping[str, Any] | None,
    Spelling(
        "OURS=THEIRS",
        read.pairs,
        words=None,
        meaning="What the log calls a column, as in `choice=coop`. In Python, a mapping.",
    ),
]
Unit = Annotated[
    str | None,
    Spelling(
        "COLUMN",
        meaning="The independent units, for intervals and tests. By default they are the largest "
        "that the log shows to interact: sessions, groups or partners.",
    ),
]
Cooperate = Annotated[Any, Spelling("WORD", meaning="The log's word for cooperating, such as `1`.")]
Checkpoint = Annotated[
    str | os.PathLike[str] | None,
    Spelling("FILE", meaning="Save a run of CFR here, and resume it if the file exists."),
]
Estimate = Annotated[
    bool,
    Spelling("", read.truth, meaning="Only say how many calls to outside agents this would take."),
]
MaxCalls = Annotated[
    int | None,
    Spelling("N", read.whole, meaning="Stop after so many calls to outside agents."),
]
Journal = Annotated[
    str | os.PathLike[str] | None,
    Spelling("FILE", meaning="Keep each answer of an outside agent here, and resume from it."),
]
MemoryLimit = Annotated[
    float | None,
    Spelling("GB", read.real, meaning="The most gigabytes that CFR may use; by default 8."),
]


class Files(TypedDict, total=False):
    """The options about files. Every verb takes them, and `verb` acts on them."""

    html: Annotated[
        str | os.PathLike[str] | None,
        Spelling("FILE", meaning="Also write the answer as one page with figures."),
    ]
    latex: Annotated[
        str | os.PathLike[str] | None,
        Spelling("FILE", meaning="Also write the answer as LaTeX, to compile or to paste from."),
    ]
    figures: Annotated[
        str | os.PathLike[str] | None,
        Spelling("FOLDER", meaning="Also save each picture as a file in this folder."),
    ]
    figure_format: Annotated[
        str | None,
        Spelling("NAME", meaning="The format of those files: pdf (the default), svg or png."),
    ]
    encoding: Annotated[
        str | None,
        Spelling("NAME", meaning="The encoding of the text files to read, if it is not UTF-8."),
    ]
    overwrite: Annotated[
        bool,
        Spelling(
            "",
            read.truth,
            meaning="Let an output replace a file that is protected, or that ludens did not write.",
        ),
    ]
