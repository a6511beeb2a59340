"""Solutions of auctions."""
