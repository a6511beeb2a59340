"""Inferring strategies from a log of play."""
