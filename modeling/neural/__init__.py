"""The parts of neural models: pretrained encoders, layers and the training loop."""
