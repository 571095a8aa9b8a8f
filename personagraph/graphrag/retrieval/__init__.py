"""Ranking a user's events, preferences, facts and communities for a query plan."""
