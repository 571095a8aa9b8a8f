"""Writing a cited answer from a context, with or without an LLM."""
