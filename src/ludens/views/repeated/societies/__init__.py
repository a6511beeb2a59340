"""The views of rules in a society."""
