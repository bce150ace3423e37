"""Romanised text back into its own script."""
