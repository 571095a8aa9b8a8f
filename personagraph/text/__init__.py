"""Plain text handling that needs no model, so that queries never wait for spaCy."""
