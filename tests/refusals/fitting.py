from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from ludens import design, fit
from ludens.people.first_play import agent_form
from ludens.runtime.limits import Limit


def fitted(game, text, **options):
    with TemporaryDirectory() as folder:
        (choices := Path(folder, "choices.csv")).write_text(text)
        return fit(game, choices, models="level-1", **options)


def with_few_games_allowed():
    with patch.object(agent_form, "MAX_NAMED_GAMES", Limit(1, "Games.")):
        fitted("stag-hunt:reward={r}", "r,action\n4,Stag\n5,Stag\n")


TREATMENTS = "class,action\n" + "".join(f"{k},Stag\n" for k in range(51))

CASES = {
    "MAX_FITTED_OUTCOMES": (lambda: fitted("random:size=450", "role,action\nrow,1\n"), "400,000"),
    "MAX_FITTED_MOVES": (lambda: fitted("ultimatum:pie=400", "action\nOffer 1\n"), "1,000"),
    "MAX_NAMED_GAMES": (with_few_games_allowed, "over the limit"),
    "MAX_TREATMENTS": (lambda: fitted("stag-hunt", TREATMENTS, by="class"), "limit of 50"),
    "MAX_SESSIONS": (lambda: design(shares=[0.5, 0.3], sessions=501), "from 2 to 500"),
    "MAX_SESSION_CHOICES": (lambda: design(shares=[0.5, 0.3], rounds=1_000), "20,000"),
}
