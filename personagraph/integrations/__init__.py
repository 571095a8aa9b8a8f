"""Thin adapters to other stacks. Each module needs the extra of its name."""
