"""The spaCy pipeline: finding it, loading it and running it."""
