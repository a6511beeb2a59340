"""The default model of first play. All but `blend` needs only NumPy."""
