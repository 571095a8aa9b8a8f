"""Predicting the label or the rating that a user would give."""
