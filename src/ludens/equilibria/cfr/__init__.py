"""Counterfactual regret minimisation on trees."""
