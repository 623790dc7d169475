"""Reading time as a sum of word costs: a linear function of a frozen layer and a few counts."""
