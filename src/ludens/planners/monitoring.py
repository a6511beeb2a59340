"""What players see after each round (Brafman and Tennenholtz 2004).

Under perfect monitoring they see everything, under imperfect monitoring every move but only their
own payoff, and under strictly imperfect monitoring only their own move and payoff.
"""

MONITORING = ("perfect", "imperfect", "strictly-imperfect")
