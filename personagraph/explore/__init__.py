"""Views of a user's graph: Matplotlib plots, an interactive HTML page, and NetworkX, igraph and GraphML.

Matplotlib and NetworkX are slow to import, so this package re-exports nothing.
"""
