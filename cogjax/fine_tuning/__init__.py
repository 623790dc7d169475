"""The optimizer, the jitted step and the loop around it. Works on arrays, not tables."""
