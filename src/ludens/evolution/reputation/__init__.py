"""Indirect reciprocity: donors help or refuse by labels of good and bad, which norms assign."""
