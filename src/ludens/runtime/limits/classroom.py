"""A class in the browser."""

from ludens.runtime.limits import Limit

MAX_STUDENTS = Limit(1_000, "Students who join one class.")
MAX_CLASS_SEATS = Limit(200, "Players in a game that a class plays.")
MAX_CLASS_ROUNDS = Limit(
    200, "Rounds in a class. A match with a chance of going on ends there too."
)
MAX_CLASS_GAME_BYTES = Limit(4 * 2**20, "Bytes in a game that a class plays.")
MAX_NICKNAME = Limit(24, "Characters in a nickname.")
MAX_INSTRUCTIONS = Limit(4_000, "Characters in one role's instructions.")
MAX_ENTERED_RULE = Limit(300, "Characters in a rule that a student enters.")
MAX_WRONG_CODES = Limit(
    60,
    "Wrong class codes in a minute from one address. After that it can try no code for ten "
    "seconds, but students who have a seat play on.",
)
MAX_JOIN_RATE = Limit(
    100, "Students who join in a second from one address. A burst of 1,000 is allowed."
)
MAX_MOVE_RATE = Limit(
    10, "Moves or entries in a second from one student. A burst of 100 is allowed."
)
MAX_SOLVING_SECONDS = Limit(
    20,
    "Seconds for each answer that a class's play is compared with.",
    "That answer is left out. Without an equilibrium the robots play at random, and say so.",
)
MAX_REHEARSALS = Limit(
    20, "Rehearsals, and games played alone, that the server holds.", "The oldest is forgotten."
)
