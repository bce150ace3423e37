"""Changed copies of items, for training and for testing robustness."""
