"""Worked solutions and problem sets."""

from ludens.runtime.limits import Limit

_LEFT_OUT = "The answer comes without that part of the working, and says so."

MAX_WORKED_CELLS = Limit(400, "Cells of a table in a worked solution.", _LEFT_OUT)
MAX_WORKED_NODES = Limit(250, "Nodes of a tree in a worked solution.", _LEFT_OUT)
MAX_WORKED_EQUILIBRIA = Limit(8, "Equilibria whose working is shown.", _LEFT_OUT)
MAX_WORKED_CHOICES = Limit(
    24,
    "Decisions in the working of a game with real choices. A move counts once for each type or "
    "finite history.",
    _LEFT_OUT,
)
MAX_PROBLEMS = Limit(30, "Problems on each sheet of a problem set.")
MAX_DRAWS = Limit(5_000, "Attempts at one student's game that differs from all before it.")
MAX_STUDENTS = Limit(2_000, "Students in a problem set.")
