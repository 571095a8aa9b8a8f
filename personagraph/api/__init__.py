"""The two public classes. They check arguments and delegate."""

from personagraph.api.graph import PersonaGraph
from personagraph.api.user import User

__all__ = ["PersonaGraph", "User"]
