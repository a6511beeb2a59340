"""Auctions of one item to bidders whose values are private and independent."""
