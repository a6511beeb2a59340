"""`rate`: Elo, Nash averaging and alpha-rank, from matches that were played or are sampled."""
