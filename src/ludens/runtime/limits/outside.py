"""Agents that are slow or cost money."""

from ludens.runtime.limits import Limit

MAX_CONCURRENCY = Limit(256, "Calls to an outside agent that are under way at once.")
MAX_RETRIES = Limit(20, "Times that one call to an outside agent is tried again.")
MAX_ESTIMATED_CALLS = Limit(
    100_000,
    "Calls to outside agents that are counted beforehand.",
    instead="The estimate says that there are more.",
)
MAX_TABULATED_SETS = Limit(
    2_000,
    "Information sets of one player at which a tournament or the battery asks an agent in turn.",
    instead="A tournament samples its matches, and the battery leaves the game out.",
)
MAX_WORDED_OUTCOMES = Limit(
    1_000,
    "Cells or endings in the rules that are written out for an agent that reads text.",
    instead="It is told the game's name, and the answer asks for rules of your own.",
)
