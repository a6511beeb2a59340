"""The steps of worked solutions, in words."""
