"""The public classes and functions. They check arguments and delegate."""

from personagraph.api.functions import backup_store, check_store, copy_store, preview
from personagraph.api.graph import PersonaGraph
from personagraph.api.session import Session
from personagraph.api.user import User
from personagraph.records.results import Tools
