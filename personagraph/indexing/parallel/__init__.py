"""Sharing the analysis of texts with worker processes or a Dask cluster."""
