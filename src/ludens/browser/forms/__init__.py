"""A form for each verb, made from its declaration."""
