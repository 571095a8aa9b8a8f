"""A made-up log and catalogue, for the demo and the notebooks. Their people and products are invented."""

from pathlib import Path

__all__ = ["CATALOGUE", "EVENTS"]

EVENTS = Path(__file__).with_name("events.csv")
CATALOGUE = Path(__file__).with_name("catalogue.csv")
