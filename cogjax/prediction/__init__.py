"""Using a trained run: its folds as functions of text, calibration, and `predict`."""
