"""Whether a dataset is easy for the wrong reason."""
