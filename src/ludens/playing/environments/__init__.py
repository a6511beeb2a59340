"""Repeated games, societies and trees as PettingZoo environments. This needs the extra."""

from importlib.util import find_spec

from ludens.runtime.errors import missing_extra

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError(
        missing_extra("An environment", "PettingZoo", "pettingzoo"),
        name="pettingzoo",
    )

from ludens.playing.environments.repeated import RepeatedEnvironment
from ludens.playing.environments.societies import SocietyEnvironment
from ludens.playing.environments.trees import TreeEnvironment

__all__ = ["RepeatedEnvironment", "SocietyEnvironment", "TreeEnvironment"]
