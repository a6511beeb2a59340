"""Learning in a game with real numbers to choose: on the choices themselves, or on a grid."""
