"""What all models share: their interface, settings, calibration and metrics."""
