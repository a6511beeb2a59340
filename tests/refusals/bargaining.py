import numpy as np

from ludens import NormalForm, solve

_SHARES = np.arange(450 * 450).reshape(450, 450)

CASES = {
    "MAX_BARGAINED_PAYOFFS": (
        lambda: solve(NormalForm([_SHARES, -_SHARES]), concept="nash-bargaining", disagreement=0),
        "limit of 400,000",
    ),
}
