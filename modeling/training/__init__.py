"""From a dataset to a finished run."""
