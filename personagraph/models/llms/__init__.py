"""Chat models: the protocol, OpenAI-compatible endpoints, and local transformers models."""
