"""Communities: clustering a user's events by topic, and summarizing each cluster."""
