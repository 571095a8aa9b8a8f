"""The public classes and functions. They check arguments and delegate."""

from personagraph.api.copying import copy_store
from personagraph.api.graph import PersonaGraph
from personagraph.api.previewing import preview
from personagraph.api.session import Session
from personagraph.api.tools import Tools
from personagraph.api.user import User

__all__ = ["PersonaGraph", "Session", "Tools", "User", "copy_store", "preview"]
