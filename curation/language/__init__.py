"""Which language a text is in, in which script, and whether it mixes two."""
