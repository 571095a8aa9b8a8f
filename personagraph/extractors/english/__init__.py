"""Rules that read what users say of themselves from an English dependency parse."""

from personagraph.extractors.english.claims import find_claims
from personagraph.extractors.english.signals import find_signals

__all__ = ["find_claims", "find_signals"]
