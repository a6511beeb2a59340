"""Games whose players have hidden motives, at every weight on those."""
