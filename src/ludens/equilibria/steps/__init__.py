"""Worked solutions: the steps that lead to an answer, as they would go on a board."""
