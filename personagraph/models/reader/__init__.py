"""The reader: a small network that tags what people say about themselves. docs/reader.md describes it."""

from personagraph.models.reader.tagger import Reader, Reading, TaggedSpan, Word
