"""The state of a session with the agents, which must not outlive what its user forgets."""

from personagraph.agents.orchestrator import Orchestrator
from personagraph.runtime.services import Services, SessionMark


class SessionState:
    """A session remembers questions and hits. It drops them all when its user forgets anything."""

    def __init__(self, services: Services, user: str, session: str) -> None:
        self._services, self._user = services, user
        self._orchestrator = Orchestrator(session)
        self._observe()

    def agents(self) -> Orchestrator:
        store = self._services.store
        forgot_here = self._services.session_marks.get(self._user) is not self._mark
        forgot_elsewhere = store.counters().erased != self._erasures and (
            store.tombstones(self._user) != self._tombstones
            or store.count_unchanged(self._user, self._version) < self._events
            or not store.version(self._user).user
        )
        if forgot_here or forgot_elsewhere:
            self._orchestrator = Orchestrator(self._orchestrator.session)
        self._observe()
        return self._orchestrator

    def _observe(self) -> None:
        store = self._services.store
        self._mark = self._services.session_marks.setdefault(self._user, SessionMark())
        self._erasures, self._version = store.counters().erased, store.version(self._user)
        self._tombstones = store.tombstones(self._user)
        self._events = store.count_unchanged(self._user, self._version)
