"""Memory for one call to the application's own LLM, whose messages are the whole transcript so far."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from importlib.resources import files
from itertools import dropwhile, takewhile
from secrets import token_hex
from typing import NamedTuple, TypeAlias

from personagraph.logs import ChatTurn, read_messages
from personagraph.queries.history import to_history
from personagraph.records import Message, ModelError, Prompt, StoreError
from personagraph.runtime.queries import QueryOptions, QueryService
from personagraph.runtime.services import Services

logger = logging.getLogger(__name__)

PROMPT = Prompt(citations=False, template=files(__package__).joinpath("chat.txt").read_text(encoding="utf-8"))
# A transcript is looked for among this many of the latest events, by this many of its own last turns.
SEARCHED_EVENTS = 200
COMPARED_TURNS = 12

Said: TypeAlias = tuple[str, str | None]  # a role, and its text


class ChatCall:
    """The user's turns that end the transcript are new. In a round of tool calls there are none."""

    def __init__(self, services: Services, user: str, messages: Sequence[object]) -> None:
        self._services, self._user = services, user
        self._turns = turns = read_messages(messages)
        if turns and turns[-1].role == "assistant":  # a reply's start, which the model is to go on with
            turns = turns[:-1]
        start = len(turns) - len(list(takewhile(lambda turn: turn.role == "user", reversed(turns))))
        self._earlier, self._new = turns[:start], turns[start:]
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
        """That of the stored turns which the transcript goes on from. A retry's turns are new no longer."""
        latest = self._services.store.page(self._user, 0, SEARCHED_EVENTS, latest_first=True)
        sessions: dict[str, list[Said]] = defaultdict(list)
        for event in (event for event in latest if event.session and event.kind == "message"):
            sessions[event.session or ""].insert(0, (event.role, event.text))
        earlier = [self._said(turn) for turn in self._earlier if turn.text and turn.role != "tool"]
        if any(role == "user" for role, _ in earlier):
            fits = {id: _fit(earlier[-COMPARED_TURNS:], stored) for id, stored in sessions.items()}
            session = max((id for id in fits if fits[id].shared), key=lambda id: fits[id][:2], default=None)
            after = sessions[session][fits[session].end :] if session else []
        else:  # only an opening that got no reply can be told from a new conversation that opens alike
            session, after = next(iter(sessions.items()), (None, []))
            if after != list(map(self._said, self._new[: len(after)])):
                session, after = None, []
        self._new = list(dropwhile(lambda turn: self._said(turn) in after, self._new))
        return session or f"chat-{token_hex(6)}"

    def _said(self, turn: ChatTurn) -> Said:
        return turn.role, self._services.analyser.redacted(turn.text)


class _Fit(NamedTuple):
    """How many turns a transcript shares with a session, and where in the session those end."""

    shared: int
    is_at_end: bool
    end: int


def _fit(transcript: Sequence[Said], stored: Sequence[Said]) -> _Fit:
    """Some turns may be missing from either: a reply that was replaced, or a turn that was forgotten.

    Replies alone join nothing, since many conversations have the same ones.
    """
    matcher = SequenceMatcher(None, transcript[::-1], stored[::-1], autojunk=False)
    rows = [len(stored) - 1 - run.b - n for run in matcher.get_matching_blocks() for n in range(run.size)]
    if not (own := [row for row in rows if stored[row][0] == "user"]):
        return _Fit(0, False, 0)
    return _Fit(len(rows), all(role != "user" for role, _ in stored[own[0] + 1 :]), own[0] + 1)


@contextmanager
def logging_failure(consequence: str) -> Iterator[None]:
    """Any other error than a store's or a model's might quote a message, so only its kind is logged."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, StoreError | ModelError) else type(error).__name__
        logger.warning("Memory failed, so %s: %s", consequence, cause)
