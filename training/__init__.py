"""Training the reader. docs/internals/reader.md has the command, the data and the figures."""
