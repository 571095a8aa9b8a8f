"""The few choices that depend on the caller's machine or model."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal, get_args

from personagraph.records.errors import PersonaGraphError

SearchPart = Literal[
    "meaning", "keywords", "conversation", "speaker", "time", "style", "entities", "pagerank", "communities"
]
Part = Literal[SearchPart, "history", "crowd"]
LimitName = Literal["max_tokens", "max_completion_tokens"]
GRAPH_PARTS: tuple[Part, ...] = ("entities", "pagerank", "communities")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    count_tokens: Callable[[str], int] | None = None
    """Your LLM's token counter. Without one, a cautious estimate keeps a context within its budget."""

    half_life_days: float = 365.0
    """The age at which the evidence for a preference counts half."""

    cache_bytes: int = 512 * 2**20
    """Roughly the most memory that users' graphs take together. The latest one is kept whatever its size."""

    llm_timeout: float = 60.0
    """Seconds to wait for each attempt at an LLM reply."""

    llm_limit_name: LimitName | None = None
    """What the endpoint calls a reply's limit. By default it is chosen by the endpoint's host."""

    workers: int | None = None
    """The most processes that help with a large import. By default, one for each further core."""

    redact: bool = False
    """Replace e-mail addresses, phone, card and account numbers and keys, before they are stored or sent."""

    erase_timeout: float = 30.0
    """Seconds that forgetting waits for other connections, before it says that bytes are left."""

    rewrite_queries: bool = False
    """Let the LLM of `llm=` rewrite each query in the user's own style, at the cost of one more call."""

    without: Collection[Part] = ()
    """Parts of the ranking to switch off, to measure what they add."""

    def __post_init__(self) -> None:
        if not set(self.without) <= set(get_args(Part)):
            raise PersonaGraphError(f"The setting without lists some of {', '.join(get_args(Part))}.")
        if self.llm_limit_name not in (None, *get_args(LimitName)):
            raise PersonaGraphError(f"The setting llm_limit_name is one of {', '.join(get_args(LimitName))}.")
        if not (self.workers is None or (isinstance(self.workers, int) and self.workers >= 0)):
            raise PersonaGraphError(
                f"The setting workers is a whole number, 0 or more, not {self.workers!r}."
            )
        for name in ("half_life_days", "cache_bytes", "llm_timeout", "erase_timeout"):
            value = getattr(self, name)
            if not (isinstance(value, int | float) and value > 0):
                raise PersonaGraphError(f"The setting {name} must be a number above 0, not {value!r}.")
