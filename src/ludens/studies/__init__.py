"""Narrow questions that stand on the core, and on which nothing else depends."""
