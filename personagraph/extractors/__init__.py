"""Events in; mentions and preference signals out."""

from personagraph.extractors.protocol import Extractor
from personagraph.extractors.rules import RuleExtractor

__all__ = ["Extractor", "RuleExtractor"]
