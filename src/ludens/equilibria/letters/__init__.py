"""Equilibria of a game whose parameters are left as letters, case by case."""
