"""Views of the narrow studies."""
