"""The views of repeated play."""
