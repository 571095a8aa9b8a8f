"""Preferences: the evidence for each, how it changes over time, and what it rules out."""
