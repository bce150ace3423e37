"""The parts that models share. Each takes a list of examples, and gives tensors in which what is absent is masked."""
