"""Views of an analysis and its four parts."""
