"""The default model of first play. All but `blend` and `training` need only NumPy."""
