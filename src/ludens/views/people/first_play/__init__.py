"""Views of predictions of first play, of fitted models and of designed games."""
