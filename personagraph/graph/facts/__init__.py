"""Facts: whom each statement is about, which statements say the same, and what ends what."""

from personagraph.graph.facts.index import FactIndex, FactState
from personagraph.graph.facts.relations import DID, FAVOURITE_PREFIX
