"""Views of what people play."""
