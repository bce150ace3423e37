"""From a model's name and a dataset to a run's folder, and from that folder to predictions."""
