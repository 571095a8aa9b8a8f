"""The user-centric agents of PersonaRAG (arXiv 2407.09394), which share a typed message pool."""
