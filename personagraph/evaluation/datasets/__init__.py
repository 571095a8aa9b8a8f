"""Loaders that read each data set from its original files, grouped by what they measure."""
