"""Whatever is typed for an auction, a congestion cost, a formula, a program or a profile, the
answer is a result that can be shown or an `InputError`."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError, auction, compute, congest, load, programs, verify

DILEMMA, BREAKFAST = load("prisoners-dilemma"), load("beer-quiche")
NUMBERS = ["0", "1", "2", "1/2", "0.25", "1/0", "-1", "1e300", "1e-999", "nan", "9" * 400, "²"]
WORDS = ["", " ", "\n", "x", "C", "Weak", "not", "(", ")", ",", ";", ":", "=", "..", "|", "^", '"']
PIECES = st.lists(st.sampled_from(NUMBERS * 2 + WORDS), min_size=2, max_size=2)
READERS = {
    "values": (lambda text: auction("all-pay", values=text), ["{},{}", "1..2:{}{}"]),
    "bids": (
        lambda text: auction("all-pay", values=[2, 1], bids=text, check=[0, 0]),
        ["{}..{}", "0..{}:{}"],
    ),
    "distribution": (
        lambda text: auction("second-price", values=text),
        ["uniform:{},{}", "binom:{},{}", "poisson:{}{}", "sample:{}..{}", "expon:scale={}{}"],
    ),
    "cost": (
        lambda text: congest([text, "x^2"], bound=3),
        ["{}+{}x", "(x+{})^{}", "x/{}{}", "{},{},9"],
    ),
    "formula": (compute, ["a {} b{}", "majority(a, {}, {})", "01{}{}"]),
    "program": (
        lambda text: programs(DILEMMA, ["C", text]),
        ["{} C + {} D", "M = if same then {} else {}", 'if other contains "{}" then C else D{}'],
    ),
    "profile": (
        lambda text: verify(BREAKFAST, [text, "Duel; Duel"]),
        ["Beer; {}, {}", "Strong: Beer; Weak: {} Beer, {} Quiche", "{}: Beer; {}"],
    ),
    "beliefs": (
        lambda text: verify(BREAKFAST, ["Beer; Beer", "Duel; Duel"], beliefs=text),
        ["Quiche: {}, {}", "Quiche: {} Strong, {} Weak", "Quiche{}{}"],
    ),
}


@pytest.mark.parametrize("reader", READERS)
@settings(max_examples=25)
@given(st.integers(0, 59), PIECES)
def test_only_input_errors(reader, template, pieces):
    call, templates = READERS[reader]
    with suppress(InputError):
        result = call(templates[template % len(templates)].format(*pieces))
        assert json.dumps(result.to_dict(), allow_nan=False)
        assert result.describe()
