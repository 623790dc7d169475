"""Predict how people read a sentence."""
