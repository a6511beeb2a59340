# The public names, for the package itself as well as for editors. Verbs come in the order of
# `ludens --help`, each from the module that declares it.
# ruff: noqa: I001

from ludens.analysis.analyze import analyze as analyze
from ludens.solving.solve import solve as solve
from ludens.learning.learn import learn as learn
from ludens.evolution.evolve import evolve as evolve
from ludens.people.first_play.predict import predict as predict
from ludens.browser.serve import serve as serve
from ludens.listing import list_names as _list

from ludens.solving.verify import verify as verify
from ludens.studies.exercises.problem_sets import exercises as exercises
from ludens.playing.play import play as play
from ludens.library.saving import convert as convert

from ludens.repeated.tournaments.round_robin import tournament as tournament
from ludens.repeated.sustaining.sustainability import sustain as sustain
from ludens.repeated.replies.best_reply import reply as reply
from ludens.repeated.inspection import inspect as inspect
from ludens.evolution.societies.simulation import society as society

from ludens.people.first_play.cross_validation import fit as fit
from ludens.people.inference.infer import infer as infer
from ludens.people.first_play.design import design as design

from ludens.studies.ratings.rate import rate as rate
from ludens.playing.battery.examination import battery as battery
from ludens.sweeps.sweep import sweep as sweep

from ludens.solving.auction import auction as auction
from ludens.solving.congest import congest as congest
from ludens.solving.signal import signal as signal
from ludens.learning.stochastic.methods import stochastic as stochastic
from ludens.solving.holdem import holdem as holdem

from ludens.solving.talk import talk as talk
from ludens.studies.motives.regimes import motives as motives
from ludens.repeated.societies.properties.verdicts import properties as properties
from ludens.studies.rule_search.search import search as search
from ludens.learning.unknown.cheats import deviate as deviate
from ludens.studies.commitment.program_games import programs as programs
from ludens.studies.commitment.mediators import mediate as mediate
from ludens.studies.commitment.noncooperative_computation import compute as compute
from ludens.studies.commitment.ranking import rank as rank

from ludens.solving.batches import solve_many as solve_many
from ludens.solving.talk import with_cheap_talk as with_cheap_talk
from ludens.formats.lab_logs import read_decisions as read_decisions
from ludens.games import NormalForm as NormalForm
from ludens.games.auctions.private_values import PrivateValueAuction as PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction as PublicValueAuction
from ludens.games.congestion import CongestionGame as CongestionGame
from ludens.games.holdem import Spot as Spot
from ludens.games.motives import HiddenMotives as HiddenMotives
from ludens.games.signalling import signalling_game as signalling_game
from ludens.games.stochastic import StochasticGame as StochasticGame
from ludens.games.trees import Tree as Tree
from ludens.games.trees import chance as chance
from ludens.games.trees import choice as choice
from ludens.games.typed import TypedGame as TypedGame
from ludens.interop.openspiel import from_openspiel as from_openspiel
from ludens.interop.pettingzoo import from_pettingzoo as from_pettingzoo
from ludens.learning.stochastic import load_stochastic as load_stochastic
from ludens.library import load as load
from ludens.library.saving import save as save
from ludens.library.describing import game as game
from ludens.library.policies import load_policy as load_policy
from ludens.library.policies import save_policy as save_policy
from ludens.library.policies import to_openspiel as to_openspiel
from ludens.library.strategies import load_agent as load_agent
from ludens.library.strategies import load_strategy as load_strategy
from ludens.library.tabulating import tabulate as tabulate
from ludens.people.first_play.model_files import load_model as load_model
from ludens.people.first_play.model_files import save_model as save_model
from ludens.people.inference.individual import Family as Family
from ludens.people.inference.individual import Tracker as Tracker
from ludens.results import Solution as Solution
from ludens.runtime.errors import InputError as InputError
from ludens.runtime.outputs import OutputError as OutputError
from ludens.runtime.version import __version__ as __version__
from ludens.strategies import Agent as Agent
from ludens.strategies import Machine as Machine
from ludens.strategies import Strategy as Strategy
from ludens.strategies.calls.agent import OutsideAgent as OutsideAgent
from ludens.strategies.rules import Rule as Rule

list = _list
