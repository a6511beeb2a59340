"""Views of the solutions of a tree."""
