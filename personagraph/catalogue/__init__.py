"""The documents that all users share: their index, and how they meet a query and a user's tastes."""

from personagraph.catalogue.index import Catalogue

__all__ = ["Catalogue"]
