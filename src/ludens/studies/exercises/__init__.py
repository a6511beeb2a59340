"""Problem sets in which each student has a game of their own."""
