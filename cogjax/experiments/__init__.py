"""Experimental items in several conditions, and how the predictions differ between them."""
