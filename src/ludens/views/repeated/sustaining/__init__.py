"""Views of the answers of `sustain`."""
