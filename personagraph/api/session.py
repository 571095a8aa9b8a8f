"""Session: a conversation with the agents."""

from collections.abc import Callable, Iterable
from secrets import token_hex

from personagraph.agents.tool_use import tools_by_name
from personagraph.api import arguments
from personagraph.records import Answer, Event, Hit, Records, Step
from personagraph.runtime.queries import QueryService
from personagraph.runtime.sessions import SessionState


class Session:
    """A conversation with the agents, from `User.session`. Use it from one thread at a time.

    Example:
        >>> session = ana.session()
        >>> hits = session.search("a quick dinner")
        >>> session.feedback(hits[0], helpful=False).kind
        'feedback'
        >>> session.search("a quick dinner")[0].id != hits[0].id
        True
    """

    def __init__(self, queries: QueryService) -> None:
        self.id = f"session-{token_hex(6)}"
        self._queries = queries
        self._state = SessionState(queries.services, queries.user, self.id)

    @property
    def trace(self) -> Records[Step]:
        """What each agent did since the session began, or since the user last forgot something."""
        return Records(Step, self._state.agents().steps)

    def ask(self, query: str) -> Answer:
        """Answer a query, with the session as its `history`. If it states a taste or a fact, it is stored."""
        agents = self._state.agents()
        return self._queries.after(agents.transcript).answer(arguments.query(query), agents)

    def search(self, query: str, k: int = 10) -> Records[Hit]:
        """Return the best `k` of the user's events and the shared documents, in one list."""
        agents = self._state.agents()
        return agents.search(
            self._queries.after(agents.transcript), arguments.query(query), arguments.whole_number("k", k)
        )

    def click(self, hit: Hit) -> Event:
        """Record that the user opened a hit, and return the event."""
        return self._state.agents().record_feedback(self._queries, arguments.instance("hit", hit, Hit), None)

    def feedback(self, hit: Hit, helpful: bool) -> Event:
        """Record a thumbs-up or thumbs-down, and return the event. Only this user's results change."""
        return self._state.agents().record_feedback(
            self._queries, arguments.instance("hit", hit, Hit), arguments.flag("helpful", helpful)
        )

    def act(self, request: str, functions: Iterable[Callable[..., object]], max_steps: int = 4) -> Answer:
        """Let the LLM carry out a request by calling your functions, with arguments that suit this user.

        Args:
            request: What the user wants done.
            functions: Functions with type hints and docstrings, which the LLM is shown.
            max_steps: The most calls that it may make.

        Returns:
            The LLM's final answer. Its `trace` lists the calls.

        Raises:
            InputError: The graph has no `llm`, or a function cannot be described.
            ModelError: The LLM failed.
        """
        offered = tools_by_name(arguments.listed("functions", functions))
        steps = arguments.whole_number("max_steps", max_steps)
        agents = self._state.agents()
        return self._queries.after(agents.transcript).act(
            arguments.text("request", request), offered, steps, agents
        )

    def __repr__(self) -> str:
        return f"Session({self.id!r})"
