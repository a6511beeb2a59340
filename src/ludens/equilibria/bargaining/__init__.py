"""Nash's (1950) bargaining solution: the agreement with the greatest product of the gains."""
