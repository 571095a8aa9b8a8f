"""Training the reader. docs/reader.md has the command, the data and the figures."""
