"""Strategies and repeated play."""

# Rounds in a match.
MOST_ROUNDS = 10**12

# States times pairs of moves in one machine. That allows a table of the last 11 rounds, or tit for
# tat with 256 actions.
MOST_MACHINE_TRANSITIONS = 2**24
# States times pairs of moves of a strategy that is turned into a machine. Past it, the strategy is
# played round by round.
MOST_UNFOLDED_TRANSITIONS = 2**18
# Rounds that a catalogue strategy counts by a parameter, such as the patience of `lenient-grim`.
MOST_COUNTED_ROUNDS = 1_000
# States times pairs of moves, over all the candidates of the `inferring` strategy.
MOST_CANDIDATE_TRANSITIONS = 100_000
# Pairs of a machine's states times pairs of moves, for its traits. That is 2,048 states in a 2×2
# game. Past it, trial matches show the traits, and they are not proved.
MOST_TRAIT_TRANSITIONS = 2**24
# Rounds of the trial match that shows whether a strategy is nice. Past it, a defection goes unseen.
MOST_PROBED_ROUNDS = 1_000

# Entrants in a tournament.
MOST_ENTRANTS = 3_000
# Samples of each pair in a tournament.
MOST_SAMPLES = 10**12
# Samples times rounds of a pair that is not two machines. That takes hours.
MOST_PLAIN_ROUNDS = 10**9
# Bytes of compressed moves that a tournament keeps of pairs that are not two machines. Past it, a
# pair keeps its first matches. A later one is played again on request, and refused if it differs.
MOST_RECORDED_BYTES = 2**26
# Rounds in a transcript. Past it, the transcript has the first rounds and says so.
MOST_TRANSCRIPT_ROUNDS = 10_000
# States of a catalogue entry in `all`, for the long run. Any two such entries can be evaluated
# exactly. Past it, the entry is named and left out.
MOST_ENDLESS_STATES_IN_ALL = 64

# Pairs of states that two machines reach. Past it, the pair is sampled, or in the long run refused.
MOST_JOINT_STATES = 2**18
# Steps between those pairs of states. Past it, the pair is sampled, or in the long run refused.
MOST_JOINT_STEPS = 2**22
# Steps between the pairs of memories of two strategies that are not both machines. Past it, the
# pair is sampled, or in the long run refused.
MOST_MEMORY_STEPS = 2**13
# Pairs of states of a match with chance in the long run, which takes a full matrix.
MOST_DENSE_STATES = 4_096
# Rounds times steps of a match that has too many pairs of states for a full matrix. Past it, the
# pair is sampled.
MOST_STEPPING_WORK = 10**10

# Actions that a best reply chooses among.
MOST_REPLY_ACTIONS = 300
# States of the opponent of a best reply, in a match without a fixed length. That allows a table of
# the last six rounds.
MOST_REPLY_STATES = 4_096
# States of such an opponent for rational arithmetic. Past it, the reply is found in floating point.
MOST_RATIONAL_STATES = 128
# Its states times pairs of moves for rational arithmetic. Past it, the reply is found in floating
# point.
MOST_RATIONAL_TRANSITIONS = 16_384
# Rounds of a best reply for a fixed length, which keeps a move for each round and state.
MOST_PLANNED_ROUNDS = 100_000
# Rounds times the opponent's states times pairs of moves, for such a reply.
MOST_PLANNED_TRANSITIONS = 2 * 10**8
# States of all the opponents of a reply together.
MOST_FIELD_STATES = 100_000
# States of a catalogue entry in `all`, as a reply's opponent or for comparison. Past it, the entry
# is named and left out.
MOST_OPPONENT_STATES_IN_ALL = 128
# Rounds times pairs of states, for a memory-one reply to an opponent that makes over 96 such pairs.
MOST_STEPPED_VALUES = 3 * 10**7

# Pairs of states that some history reaches, for a verdict of `sustain` without a fixed length.
MOST_JUDGED_PAIRS = 256
# The same pairs, for the set of all discount factors. A verdict that is asked for is still given.
MOST_SWEPT_PAIRS = 64
# The same pairs times pairs of moves, for either.
MOST_JUDGED_TRANSITIONS = 2**14
# Rounds for a verdict of `sustain` with a fixed length.
MOST_JUDGED_ROUNDS = 2_000
# Pairs of states times pairs of moves, summed over those rounds.
MOST_UNROLLED_TRANSITIONS = 2**20
