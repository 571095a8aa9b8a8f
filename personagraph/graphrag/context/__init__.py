"""Packing what was retrieved into a prompt, within a token budget."""
