"""Nash bargaining."""

from ludens.runtime.limits import Limit

MAX_BARGAINED_PAYOFFS = Limit(
    400_000, "Payoffs in the Pareto-efficient cells of a table, for `nash-bargaining`."
)
