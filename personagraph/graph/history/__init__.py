"""A user's events in order, each joined to its document."""

from personagraph.graph.history.entries import EntityMention, HistoryEntry
from personagraph.graph.history.sequence import History
