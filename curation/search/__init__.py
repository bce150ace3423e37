"""Finds the texts that are most like a text, by their words and their meaning. Stories and evidence both use it."""
