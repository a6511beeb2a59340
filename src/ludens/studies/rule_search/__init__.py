"""Searching for short rules that invade a society or protect its cooperators."""
