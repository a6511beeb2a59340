"""Searching for short rules that invade a society or protect its cooperators."""

from ludens.studies.rule_search.finding import search

__all__ = ["search"]
