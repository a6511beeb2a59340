"""Games whose players have hidden motives, at every weight on those."""

from ludens.studies.motives.answer import MotiveAnalysis
from ludens.studies.motives.following import motives

__all__ = ["MotiveAnalysis", "motives"]
