"""Opening files, folders and archives as bytes or text."""
