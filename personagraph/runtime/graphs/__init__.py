"""Loading users' graphs, keeping them up to date, and saving what was costly to compute."""

from personagraph.runtime.graphs.parts import Parts
from personagraph.runtime.graphs.service import GraphService
