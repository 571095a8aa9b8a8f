"""Across users: recommendation, prediction, similar users and cohorts. Only aggregates leave this package."""

from personagraph.cohorts.crowd import Crowd

__all__ = ["Crowd"]
