"""Views of what the solving verbs return."""
