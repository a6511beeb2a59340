"""Sets of discount factors in JSON."""

from typing import Any

from ludens.repeated.sustaining.algebraic_numbers import DiscountFactors, Root, Rounded


def intervals_content(factors: DiscountFactors) -> list[dict[str, Any]]:
    return [{"low": _root(part.low), "high": _root(part.high)} for part in factors.intervals]


def _root(root: Root) -> dict[str, Any]:
    coefficients = None if isinstance(root, Rounded) else list(map(str, root.polynomial.coeffs()))
    return {"value": float(root), "exact": root.fraction, "polynomial": coefficients}
