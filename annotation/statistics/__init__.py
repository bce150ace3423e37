"""Agreement between annotators, and labels from their votes."""
