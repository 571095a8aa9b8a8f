"""The indexes that search runs on: vectors, keywords, conversations and event features."""
