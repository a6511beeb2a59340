"""The game's side of a class: dealing to many groups, their robots, and what theory expects."""
