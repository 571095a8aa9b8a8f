"""Seeing a graph: pictures, a page to click through, and exports.

Matplotlib and NetworkX are slow to import, so callers import the module that they need when they need it.
"""
