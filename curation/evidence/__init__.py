"""Matching items to the stored fact-checks."""
