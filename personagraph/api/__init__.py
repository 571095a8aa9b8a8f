"""The public classes and functions. They check arguments and delegate."""

from personagraph.api.graph import PersonaGraph
from personagraph.api.previewing import preview
from personagraph.api.session import Session
from personagraph.api.stores import backup_store, check_store, copy_store
from personagraph.api.tools import Tools
from personagraph.api.user import User

__all__ = ["PersonaGraph", "Session", "Tools", "User", "backup_store", "check_store", "copy_store", "preview"]
