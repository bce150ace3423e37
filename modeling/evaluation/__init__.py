"""How good a detector is, and how sure that is."""
