"""Strategies and repeated play."""

from ludens.runtime.limits import Limit

MAX_ROUNDS = Limit(10**12, "Rounds in a match.")

MAX_MACHINE_TRANSITIONS = Limit(
    2**24,
    "States times pairs of moves in one machine. That allows a table of the last 11 rounds, or "
    "tit for tat with 256 actions.",
)
MAX_UNFOLDED_TRANSITIONS = Limit(
    2**18,
    "States times pairs of moves of a strategy that is turned into a machine.",
    instead="The strategy is played round by round.",
)
MAX_COUNTED_ROUNDS = Limit(
    1_000,
    "Rounds that a catalogue strategy counts by a parameter, such as the patience of "
    "`lenient-grim`.",
)
MAX_CANDIDATE_TRANSITIONS = Limit(
    100_000, "States times pairs of moves, over all the candidates of `inferring` or a `Tracker`."
)
MAX_TRAIT_TRANSITIONS = Limit(
    2**24,
    "Pairs of a machine's states times pairs of moves, for its traits. That is 2,048 states in "
    "a 2×2 game.",
    instead="Trial matches show the traits, and they are not proved.",
)
MAX_PROBED_ROUNDS = Limit(
    1_000,
    "Rounds of the trial match that shows whether a strategy is nice.",
    instead="A defection goes unseen.",
)

MAX_ENTRANTS = Limit(3_000, "Entrants in a tournament.")
MAX_SAMPLES = Limit(10**12, "Samples of each pair in a tournament.")
MAX_PLAIN_ROUNDS = Limit(
    10**9, "Samples times rounds of a pair that is not two machines. That takes hours."
)
MAX_RECORDED_BYTES = Limit(
    2**26,
    "Bytes of compressed moves that a tournament keeps of pairs that are not two machines.",
    instead="A pair keeps its first matches. A later one is played again on "
    "request, and refused if it "
    "differs.",
)
MAX_TRANSCRIPT_ROUNDS = Limit(
    10_000, "Rounds in a transcript.", instead="The transcript has the first rounds and says so."
)
# Any two such entries can be evaluated exactly.
MAX_ENDLESS_STATES_IN_ALL = Limit(
    64,
    "States of a catalogue entry in `all`, for the long run.",
    instead="The entry is named and left out.",
)

MAX_JOINT_STATES = Limit(
    2**18,
    "Pairs of states that two machines reach.",
    instead="The pair is sampled, or in the long run refused.",
)
MAX_JOINT_STEPS = Limit(
    2**22,
    "Steps between those pairs of states.",
    instead="The pair is sampled, or in the long run refused.",
)
MAX_MEMORY_STEPS = Limit(
    2**13,
    "Steps between the pairs of memories of two strategies that are not both machines.",
    instead="The pair is sampled, or in the long run refused.",
)
MAX_DENSE_STATES = Limit(
    4_096, "Pairs of states of a match with chance in the long run, which takes a full matrix."
)
MAX_STEPPING_WORK = Limit(
    10**10,
    "Rounds times steps of a match that has too many pairs of states for a full matrix.",
    instead="The pair is sampled.",
)

MAX_REPLY_ACTIONS = Limit(300, "Actions that a best reply chooses among.")
MAX_REPLY_STATES = Limit(
    4_096,
    "States of the opponent of a best reply, in a match without a fixed length. That allows a "
    "table of the last six rounds.",
)
MAX_RATIONAL_STATES = Limit(
    128,
    "States of such an opponent for rational arithmetic.",
    instead="The reply is found in floating point.",
)
MAX_RATIONAL_TRANSITIONS = Limit(
    16_384,
    "Those states times pairs of moves, for rational arithmetic.",
    instead="The reply is found in floating point.",
)
# It keeps a move for each round and state.
MAX_PLANNED_ROUNDS = Limit(100_000, "Rounds of a best reply for a fixed length.")
MAX_PLANNED_TRANSITIONS = Limit(
    2 * 10**8, "Rounds times the opponent's states times pairs of moves, for a best reply."
)
MAX_FIELD_STATES = Limit(100_000, "States of all the opponents of a reply together.")
MAX_OPPONENT_STATES_IN_ALL = Limit(
    128,
    "States of a catalogue entry in `all`, as a reply's opponent or for comparison.",
    instead="The entry is named and left out.",
)
MAX_STEPPED_VALUES = Limit(
    3 * 10**7,
    "Rounds times pairs of states for a memory-one reply. Only an opponent that makes over 96 "
    "such pairs is bound by it.",
)

MAX_JUDGED_PAIRS = Limit(
    256,
    "Pairs of states that some history reaches, for a verdict of `sustain` without a fixed length.",
)
MAX_SWEPT_PAIRS = Limit(
    64,
    "Pairs of states for which `sustain` finds all discount factors. It still judges a given one.",
)
MAX_JUDGED_TRANSITIONS = Limit(
    2**16, "Pairs of states times pairs of moves, for `sustain` without a fixed length."
)
MAX_JUDGED_ROUNDS = Limit(2_000, "Rounds for a verdict of `sustain` with a fixed length.")
MAX_UNROLLED_TRANSITIONS = Limit(
    2**20, "Pairs of states times pairs of moves, summed over the rounds of a verdict."
)
