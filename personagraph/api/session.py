"""Session: a conversation with the agents."""

from collections.abc import Callable, Iterable
from secrets import token_hex

from personagraph.agents import Team, acting
from personagraph.agents.functions import by_name
from personagraph.api import arguments
from personagraph.api.services import Services
from personagraph.api.workbench import UserBench
from personagraph.graphrag.conflicts import conflict_check
from personagraph.graphrag.generation import flagged
from personagraph.records import Answer, Event, Hit, PersonaGraphError, Prompt, Records, Step


class Session:
    """From `User.session`. Use it from one thread at a time. It needs no closing."""

    def __init__(self, user: str, services: Services, prompt: Prompt | None, max_tokens: int) -> None:
        self.id = f"session-{token_hex(6)}"
        self._bench = UserBench(user, services, arguments.request(max_tokens, None, "auto", False, prompt))
        self._team = Team(self.id)

    @property
    def trace(self) -> Records[Step]:
        """Who did what, since the session began."""
        return Records(Step, self._team.steps)

    def ask(self, query: str) -> Answer:
        """A cited answer. A message that states a preference or a fact is remembered."""
        return self._team.ask(self._bench, arguments.query(query))

    def search(self, query: str, k: int = 10) -> Records[Hit]:
        """The best of the user's events and the shared documents, in one list."""
        return self._team.search(self._bench, arguments.query(query), arguments.whole_number("k", k))

    def click(self, hit: Hit) -> Event:
        """Record that the user opened a hit."""
        return self._team.judge(self._bench, _checked(hit), None)

    def feedback(self, hit: Hit, helpful: bool) -> Event:
        """Record a thumbs-up or a thumbs-down. It changes this user's results, and nobody else's."""
        if helpful not in (True, False):
            raise PersonaGraphError(f"helpful is True or False, not {helpful!r}.")
        return self._team.judge(self._bench, _checked(hit), bool(helpful))

    def act(self, request: str, functions: Iterable[Callable[..., object]], max_steps: int = 4) -> Answer:
        """Let the LLM call your functions, at most `max_steps` times, with arguments that suit this user."""
        if not (llm := self._bench.llm):
            raise PersonaGraphError("act() needs an LLM to plan with. Open the graph with llm=.")
        offered = by_name(arguments.listed("functions", functions))
        found = self._bench.history(arguments.text("request", request))
        context = self._bench.context(found, None)
        answer = acting.act(
            llm, found.graph, context, offered, arguments.whole_number("max_steps", max_steps)
        )
        self._team.steps += answer.trace
        return flagged(answer, conflict_check(found))

    def __repr__(self) -> str:
        return f"Session({self.id!r})"


def _checked(hit: object) -> Hit:
    if not isinstance(hit, Hit):
        raise PersonaGraphError(f"Give a Hit from a search or a citation, not a {type(hit).__name__}.")
    return hit
