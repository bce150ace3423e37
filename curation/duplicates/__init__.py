"""Copies of one text, and items that tell one story or show one photo."""
