"""Personalization in the weights: a user's training examples, their export, and LoRA adapters."""
