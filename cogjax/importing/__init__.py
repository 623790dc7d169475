"""A user's eye-tracking report to a corpus."""
