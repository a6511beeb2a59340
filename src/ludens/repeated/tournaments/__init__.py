"""Round robins: exact where the pair allows it, and sampled otherwise."""

from ludens.repeated.tournaments.round_robin import tournament

__all__ = ["tournament"]
