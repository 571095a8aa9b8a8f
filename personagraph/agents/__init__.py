"""The user-centric agents of PersonaRAG (arXiv 2407.09394). They act, and share a typed message pool."""

from personagraph.agents.bench import Workbench
from personagraph.agents.team import Team

__all__ = ["Team", "Workbench"]
