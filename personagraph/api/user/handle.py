"""What each group of a user's calls works with."""

from typing import Any

from personagraph.api import arguments
from personagraph.runtime.queries import QueryService
from personagraph.runtime.services import Services


class Handle:
    def __init__(self, id: str, services: Services) -> None:
        self.id = id
        self._services = services

    def _queries(self, *options: Any, **named_options: Any) -> QueryService:
        return QueryService(self._services, self.id, arguments.query_options(*options, **named_options))
