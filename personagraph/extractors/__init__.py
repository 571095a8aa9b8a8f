"""Extraction: finding entity mentions, preference signals and claims of fact in events."""

from personagraph.extractors.builtin import BuiltinExtractor
from personagraph.extractors.protocol import Extractor
