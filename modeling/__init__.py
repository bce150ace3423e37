"""A released dataset -> detectors: encoders, models, training, evaluation and explanations."""
