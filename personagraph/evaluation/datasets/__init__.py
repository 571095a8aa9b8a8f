"""One loader a data set, from its original files."""
