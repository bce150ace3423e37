"""Parakh."""
