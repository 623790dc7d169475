"""Users' tables and lists, to the texts that they hold. Predicting and importing both start here."""
