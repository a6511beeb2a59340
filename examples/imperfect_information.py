"""What imperfect information does to the police result: do police still save the cooperators?

Prints the table that docs/guides/societies.md quotes from, in about a minute. Other numbers of
generations and samples can be given, as in ``python examples/imperfect_information.py 100 20``.

- Noise undoes the result, even at one move in ten thousand. All police punish a slip against an
  innocent, and a police member who is punished hits back. So the police feud and fall behind.
- Seeing 90% of the moves costs nothing, since a bully has many victims and one sighting is enough.
  At 10% some police miss the crime but see the punishment, and feud. Police who see nothing play
  tit for tat: they survive, and the cooperators do not.
- On a network it matters who lives beside whom. Police who live together see few of the victims.
  If they are spread among the cooperators, four neighbours each are enough to save most of them.
- Cheap talk is as good as watching only while it is honest. Trusting police react to threats and
  ignore deeds, so bullies who announce nothing take over, and on a noisy channel the police punish
  cooperators for threats that were never made. Lies do not hurt wary police, who also watch deeds,
  but a noisy channel starts the same feuds among them as noise does.
"""

import sys

import ludens

COUNTS = {"always-cooperate": 50, "police": 50, "spiteful-bully": 5}
POLICE = "D(you, me, last) or exists j: D(you, j, last) and not exists k: D(j, k, before(last))"
# Police who trust talk: they answer a threat to themselves or to an innocent, and nothing else.
TRUSTING = "S(you, me, last) or exists j: S(you, j, last) and not exists k: D(j, k, last)"
# Police who watch deeds as before, and also strike at one who threatens them.
WARY = f"S(you, me, last) or {POLICE}"


def talk(police, bullies, channel_noise=0):
    return {
        "define": {"police": police},
        "announce": {"spiteful-bully": bullies},
        "channel_noise": channel_noise,
    }


CASES = {
    "Every move is public": {},
    "Noise 0.0001": {"noise": 0.0001},
    "Noise 0.01": {"noise": 0.01},
    "Observation 0.9": {"observation": 0.9},
    "Observation 0.1": {"observation": 0.1},
    "Observation 0": {"observation": 0},
    "Ring of reach 2, kind by kind": {"network": "ring:reach=2"},
    "Ring of reach 2, shuffled": {"network": "ring:reach=2", "shuffle": True},
    "Trusting police, honest bullies": talk(TRUSTING, "honest"),
    "Trusting police, lying bullies": talk(TRUSTING, "false"),
    "Trusting police, channel noise 0.01": talk(TRUSTING, "honest", 0.01),
    "Wary police, honest bullies": talk(WARY, "honest"),
    "Wary police, lying bullies": talk(WARY, "false"),
    "Wary police, channel noise 0.01": talk(WARY, "honest", 0.01),
}


def row(case, generations=60, samples=2):
    """Each kind's score in generation 0, then its count at the end."""
    result = ludens.society(COUNTS, generations=generations, samples=samples, seed=1, **CASES[case])
    cells = [f"{score:.2f}" for score in result.scores.values()]
    for name, count in result.final.items():
        error = result.standard_errors["counts"][name][-1] if result.standard_errors else 0
        cells.append(f"{count:.1f}" + (f" ± {error:.1f}" if error >= 0.05 else ""))
    return f"| {case} | {', '.join(cells[:3])} | {' | '.join(cells[3:])} |"


if __name__ == "__main__":
    print("| Case | Scores | Cooperators | Police | Bullies |\n|---|---|---|---|---|")
    for case in CASES:
        print(row(case, *map(int, sys.argv[1:])), flush=True)
