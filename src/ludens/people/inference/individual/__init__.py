"""Bayesian inference about one player, from a log or while a match goes on."""

from ludens.people.inference.individual.families import Family
from ludens.people.inference.individual.subject import infer_subject
from ludens.people.inference.individual.tracker import Tracker

__all__ = ["Family", "Tracker", "infer_subject"]
