"""Calls to a user's code that is slow or costs money: counted, cached, retried and journalled."""
