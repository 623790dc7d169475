"""Fixation sequences, recorded or simulated, and the reading measures that they define."""
