"""Stochastic games."""

from ludens.games.environments import Environment, StochasticPlay
from ludens.games.stochastic import StochasticGame
from ludens.kinds.base import Kind

KIND = Kind("a stochastic game", StochasticGame, conversions={Environment: StochasticPlay})
