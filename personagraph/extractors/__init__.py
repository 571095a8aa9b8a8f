"""Events in; mentions, preference signals and claims of fact out."""

from personagraph.extractors.choice import ExtractorChoice, choose_extractors
from personagraph.extractors.protocol import Extractor
from personagraph.extractors.rules import RuleExtractor

__all__ = ["Extractor", "ExtractorChoice", "RuleExtractor", "choose_extractors"]
