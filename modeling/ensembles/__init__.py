"""Models that are made of finished runs."""
