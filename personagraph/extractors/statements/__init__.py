"""From the reader's spans to signals and claims. Meaning is the reader's, and what is exact is here."""

from personagraph.extractors.statements.claims import to_claims
from personagraph.extractors.statements.signals import to_signals
from personagraph.extractors.statements.spans import Message, read_message
