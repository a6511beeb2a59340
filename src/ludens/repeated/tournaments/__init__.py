"""Round robins: exact where the pair allows it, and sampled otherwise."""

from ludens.repeated.tournaments.running import Tournament, tournament

__all__ = ["Tournament", "tournament"]
