"""Training the models for questions."""
