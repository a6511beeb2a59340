"""Views of strategies, traits and learning rules inferred from a log."""
