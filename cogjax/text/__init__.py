"""Text as readers see it: its languages, sentences, words and their frequencies."""
