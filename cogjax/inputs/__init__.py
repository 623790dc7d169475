"""What is known about each word, and the named inputs that models make of it."""
