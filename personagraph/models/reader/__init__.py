"""The reader: a small network that tags what people say about themselves. See docs/internals/reader.md."""

from personagraph.models.reader.tagger import Reader, Reading, TaggedSpan, Word
