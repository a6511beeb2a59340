"""`analyze`: what rational players, learners, populations and people do in any game."""
