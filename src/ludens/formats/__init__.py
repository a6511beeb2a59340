"""Games, logs and policies in files. Whatever is written, reads back equal."""
