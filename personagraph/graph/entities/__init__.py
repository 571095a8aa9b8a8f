"""Entities: which names mean the same thing, and which events mention each."""
