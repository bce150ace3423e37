"""Changing many items at once, in batches that can be undone."""
