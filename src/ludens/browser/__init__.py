"""The browser app. It holds no game theory: it calls the verbs, and shows their views."""
