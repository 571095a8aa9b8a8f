"""What calls give back."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from datetime import datetime
from operator import add
from typing import Generic, Literal, TypedDict, TypeVar

from personagraph.records.collection import Records
from personagraph.records.display import Block, Shown, columns_of, table
from personagraph.records.errors import PersonaGraphError
from personagraph.records.knowledge import Community, Fact, Preference

T = TypeVar("T")


class Message(TypedDict):
    """A chat message in the OpenAI style."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Hit:
    """One search result. `why` says in words what found it."""

    source: Literal["event", "document"]
    id: str
    text: str
    time: datetime | None
    score: float
    why: str


@dataclass(frozen=True, slots=True)
class Context(Shown):
    """What a model needs to answer one question. The collections list exactly what `text` holds.

    `[n]` in the text is `[*hits, *documents][n - 1]`.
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
        tastes = list(dict.fromkeys([*self.constraints, *self.preferences]))
        blocks = [
            table(
                columns_of(tastes, ["target", "polarity", "strength", "constraint", "source"]), "Preferences"
            ),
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
class Answer(Shown):
    """`[n]` in the text is `citations[n - 1]`."""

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
        """The whole, with its citations and warnings. It waits for any pieces that are left."""
        for _ in self:
            pass
        if not self._answer:
            raise PersonaGraphError("The stream failed or was closed before its end, so there is no answer.")
        return self._answer

    def close(self) -> None:
        """Stop the model early."""
        self._pieces.close()


@dataclass(frozen=True, slots=True)
class Prediction(Generic[T]):
    """`confidence` is from 0 to 1. `evidence` has the ids of the user's nearest events."""

    value: T | None
    confidence: float
    why: str
    evidence: tuple[str, ...] = ()
    usage: Usage = Usage()
