"""Sealed-bid auctions, held as their rules and not as tables of payoffs."""
