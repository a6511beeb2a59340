"""The character of any agent, and its cooperation beside people's."""
