"""A released dataset -> detectors.

Each package imports only those before it: inputs, base, neural, models, runs, and then ensembles, evaluation and
explaining.
"""
