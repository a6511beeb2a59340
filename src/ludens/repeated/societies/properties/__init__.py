"""Deciding whether a rule is nice, retaliatory, forgiving and loyal."""
