"""The default model of first play. All but `blend` and `training` need only NumPy.

The manual has the main figures of ``python -m benchmarks.prediction 1``. The misses of the small
sets move by up to 0.04 with the seed. In the designed games the model names the commonest action in
73% of new games, and in 43% without their study. For the prize chosen among boxes its log loss is
0.711, where a logit of the prizes fitted to those games has 0.685. With a cost of a quarter of the
benefit it predicts 73% volunteers in pairs, 65% in threes, 34% in sixes and 23% in twelves. People
volunteered 53% of the time in pairs, 40% in sixes and 25% in twelves.

Only the adults of the centipede are used, and the first rounds of the volunteers and public goods.
One of Goeree and Holt's (2001) Kreps games has the wrong payoffs in bogota, and is left out. So is
the study ``CGCB98``, whose counts appear not to follow the order of its actions: in 6 of its 14
roles with a dominated action, 75% or more would have taken one.
"""
