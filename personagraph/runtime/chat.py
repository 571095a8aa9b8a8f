"""Memory for one call to the application's own LLM, whose messages are the whole transcript so far."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from itertools import takewhile
from secrets import token_hex

from personagraph.logs import ChatTurn, read_messages
from personagraph.queries.history import to_history
from personagraph.records import Event, Message, ModelError, Prompt, StoreError
from personagraph.runtime.queries import QueryOptions, QueryService
from personagraph.runtime.services import Services

logger = logging.getLogger(__name__)

PROMPT = Prompt(citations=False, template=files(__package__).joinpath("chat.txt").read_text(encoding="utf-8"))
# A transcript is looked for among this many of the latest events, by this many of its user's turns.
SEARCHED_EVENTS = 200
COMPARED_TURNS = 3


class ChatCall:
    """The user's turns that end the transcript are new. In a round of tool calls there are none."""

    def __init__(self, services: Services, user: str, messages: Sequence[object]) -> None:
        self._services, self._user = services, user
        self._turns = read_messages(messages)
        count = len(list(takewhile(lambda turn: turn.role == "user", reversed(self._turns))))
        self._earlier, self._new = (
            self._turns[: len(self._turns) - count],
            self._turns[len(self._turns) - count :],
        )
        self._session: str | None = None

    def context_message(self) -> Message | None:
        """A system message for the user's last turn. None if nothing is remembered."""
        history = to_history(self._turns)
        if (
            last := max((n for n, turn in enumerate(history) if turn["role"] == "user"), default=None)
        ) is None:
            return None
        options = QueryOptions(prompt=PROMPT, history=history[:last])
        context = QueryService(self._services, self._user, options).context(history[last]["content"])
        return context.messages[0] if context.text else None

    def record(self, reply: str = "") -> None:
        """Store the new turns, unless that has been done, and the reply if there is one."""
        if not self._session:
            self._session = self._find_session()
        replies = [ChatTurn(len(self._turns) + 1, "assistant", reply)] * bool(reply.strip())
        if turns := [*self._new, *replies]:
            self._services.add_messages(self._user, turns, session=self._session)
        self._new = []

    def _find_session(self) -> str:
        """That of the stored turns which the transcript goes on from. A retry's turns are new no longer.

        Only the user's turns are compared, since an application may edit or drop replies.
        """
        latest = self._services.store.page(self._user, 0, SEARCHED_EVENTS, latest_first=True)
        earlier, new = self._texts(self._earlier)[-COMPARED_TURNS:], self._texts(self._new)
        known, candidates = (earlier, latest) if earlier else (new, latest[:1])  # a first turn with no reply
        matching = (e.session for e in _said(candidates) if e.session and [e.text] == known[-1:])
        if not (session := next(matching, None)):
            return f"chat-{token_hex(6)}"
        stored = [event.text for event in _said(latest[::-1]) if event.session == session]
        if stored[-len(earlier + new) :] == earlier + new and stored[-len(earlier) :] != earlier:
            self._new = []
        return session

    def _texts(self, turns: Sequence[ChatTurn]) -> list[str]:
        return [self._services.analyser.redacted(turn.text) for turn in turns if turn.role == "user"]


@contextmanager
def logging_failure(consequence: str) -> Iterator[None]:
    """Any other error than a store's or a model's might quote a message, so only its kind is logged."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, StoreError | ModelError) else type(error).__name__
        logger.warning("Memory failed, so %s: %s", consequence, cause)


def _said(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if (event.kind, event.role) == ("message", "user")]
