"""Exact real functions of variables, and the cells on which a computation with them is the same.

A `Variable` stands for any number in an interval, and has a sample value there. Comparing two
functions compares them at the samples, and notes the polynomial whose sign decided it. So ordinary
code, run once, is right wherever those polynomials keep their signs. `sweep` finds that cell from
their roots and runs the code again beside it, until an interval is covered. Comparing the roots
notes polynomials in the variables further out, so nested sweeps make a cylindrical algebraic
decomposition (Collins 1975) of only those polynomials that the computation met.
"""
