"""The results of searches, questions and predictions."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from datetime import datetime
from operator import add
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from typing_extensions import TypedDict  # pydantic cannot describe that of Python 3.11

from personagraph.records.collection import Records
from personagraph.records.display import Block, Renderable, columns_of, table
from personagraph.records.errors import ModelError
from personagraph.records.events import Kind, Role
from personagraph.records.knowledge import Community, Fact, Preference

T = TypeVar("T")


class Message(TypedDict):
    """A chat message in the OpenAI style."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Hit:
    """One search result. Scores compare only within one search. `why` explains in words how it was found.

    `kind`, `role` and `session` are the event's, and None for a document. `metadata` is that of either.
    """

    source: Literal["event", "document"]
    id: str
    text: str
    time: datetime | None
    score: float
    why: str
    kind: Kind | None = field(default=None, compare=False)
    role: Role | None = field(default=None, compare=False)
    session: str | None = field(default=None, compare=False)
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Context(Renderable):
    """What an LLM needs to answer one question. The collections list exactly what `text` holds.

    Attributes:
        text: The context. `[n]` in it cites `[*hits, *documents][n - 1]`.
        messages: A system message with the text, and the question, in the OpenAI style.
        constraints: The user's own. Other people's limits are the first of `facts`.
        trends: What similar users tend to choose, with `cohorts=True`.
        style: How the user writes, with `Prompt(style=True)`.
    """

    text: str
    messages: list[Message] = field(repr=False)
    constraints: Records[Preference] = field(repr=False)
    preferences: Records[Preference] = field(repr=False)
    facts: Records[Fact] = field(repr=False)
    communities: Records[Community] = field(repr=False)
    hits: Records[Hit] = field(repr=False)
    documents: Records[Hit] = field(repr=False)
    trends: tuple[str, ...] = field(repr=False)
    style: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def _blocks(self) -> list[Block]:
        preferences = list(dict.fromkeys([*self.constraints, *self.preferences]))
        preference_columns = ["target", "polarity", "strength", "constraint", "source"]
        blocks = [
            table(columns_of(preferences, preference_columns), "Preferences"),
            table(columns_of(self.facts, ["subject", "relation", "value", "since"]), "Facts"),
            table(columns_of(self.communities, ["title", "summary"]), "Themes"),
            _numbered("History", self.hits, 1),
            _numbered("Documents", self.documents, len(self.hits) + 1),
            table({"": self.trends}, "People like this user"),
            table({"": self.style}, "Style"),
        ]
        return [block for block in blocks if block.rows] or [Block(text="The context is empty.")]


@dataclass(frozen=True, slots=True)
class Usage:
    """The LLM calls made, and the tokens that the endpoint counted."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True, slots=True)
class Completion:
    """An LLM's reply. It is `truncated` if a token limit ended it."""

    text: str
    usage: Usage = Usage(calls=1)
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that an agent did."""

    query: str
    agent: str
    action: str


@dataclass(frozen=True, slots=True)
class Answer(Renderable):
    """An answer to a query.

    Attributes:
        text: The answer. `[n]` in it cites `citations[n - 1]`.
        context: What it was written from.
        usage: The LLM calls that it took.
        warnings: Anything doubtful, such as a conflict with a constraint or a reply that was cut off.
        trace: The agents' steps, if they were used.
    """

    text: str
    citations: Records[Hit] = field(repr=False)
    context: Context = field(repr=False)
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()
    trace: Records[Step] = field(default_factory=lambda: Records(Step), repr=False)

    def __str__(self) -> str:
        return self.text

    def _blocks(self) -> list[Block]:
        blocks = [
            table({"": self.warnings}, "Warnings"),
            _numbered("Sources", self.citations, 1),
            table(columns_of(self.trace, ["agent", "action"]), "Trace"),
        ]
        return [Block(text=self.text), *(block for block in blocks if block.rows)]


def _numbered(title: str, hits: Sequence[Hit], first: int) -> Block:
    marks = [f"[{number}]" for number in range(first, first + len(hits))]
    return table({"": marks, **columns_of(hits, ["id", "time", "text"])}, title)


class AnswerStream(Iterator[str]):
    """The pieces of an answer's text, as they are written."""

    def __init__(self, pieces: Generator[str, None, Answer]) -> None:
        self._pieces = pieces
        self._answer: Answer | None = None

    def __next__(self) -> str:
        try:
            return next(self._pieces)
        except StopIteration as end:
            self._answer = self._answer or end.value
            raise StopIteration from None

    @property
    def answer(self) -> Answer:
        """The whole answer, with its citations and warnings. It waits for any pieces that are left."""
        for _ in self:
            pass
        if not self._answer:
            raise ModelError("The stream failed or was closed before its end, so there is no answer.")
        return self._answer

    def close(self) -> None:
        """Stop the model early."""
        self._pieces.close()


@dataclass(frozen=True, slots=True)
class Prediction(Generic[T]):
    """A predicted `value`, with a `confidence` from 0 to 1. `evidence` has the nearest events' ids."""

    value: T | None
    confidence: float
    why: str
    evidence: tuple[str, ...] = ()
    usage: Usage = Usage()


class Tools(NamedTuple):
    """One user's graph as tools for an agent of your own. Get it from `User.tools`.

    Attributes:
        schemas: The tools' descriptions, to pass as OpenAI's `tools=`.
        dispatch: `dispatch(name, arguments)` runs a call and returns its result as JSON. The arguments are
            a mapping or JSON text. An unknown name or invalid arguments raise `InputError`.
    """

    schemas: list[dict[str, Any]]
    dispatch: Callable[[str, str | Mapping[str, Any]], str]
