"""The views of evolution."""
