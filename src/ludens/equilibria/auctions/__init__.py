"""Sealed-bid auctions: equilibria, learning and minimax regret, without a table of payoffs."""
