"""Auctions in which the bidders' values are known, worked out exactly."""
