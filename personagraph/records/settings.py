"""What callers can configure: `Settings` for a graph, and `Prompt` for one call."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, get_args

from personagraph.records.errors import InputError

SearchPart = Literal[
    "meaning", "keywords", "conversation", "speaker", "time", "style", "entities", "memories", "pagerank"
]
# "communities" is accepted and changes nothing, since communities play no part in ranking events.
Part = Literal[SearchPart, "communities", "history", "crowd"]
Personalize = Literal["adaptive", "history", "profile"]
LimitName = Literal["max_tokens", "max_completion_tokens"]
GRAPH_PARTS: tuple[Part, ...] = ("entities", "memories", "pagerank")
# Long enough for another process to vacuum a large file.
STORE_TIMEOUT = 600.0
MARKED_VALUE = re.compile(r"\[(\w[^\[\]]*|[^\w\s\[\]][^\[\]]*)\]")
# What the catalogue can state, and the names in a document's metadata that state it unless others are set.
CATALOGUE_FIELDS: dict[str, Sequence[str]] = {
    **{name: [name] for name in ("allergens", "ingredients", "diet", "price")},
    "stock": ["stock", "in_stock"],
}


@lru_cache(1024)
def field_key(name: str) -> str:
    """What "In stock" and "in_stock" share."""
    return re.sub(r"[\W_]+", "_", name.strip().lower())


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation of your application's own, for `Settings(relations=[...])`.

    Attributes:
        name: In lower case with underscores, such as "drives".
        single: Whether a new value replaces the old one.
        examples: A handful of varied sentences, each with its value in square brackets. With none, only
            `set_fact` and an LLM extractor can state the relation.

    Example:
        >>> Relation("drives", single=True, examples=["I drive a [Civic].", "My car is a [Fiat 500]."]).name
        'drives'
    """

    name: str
    single: bool = False
    examples: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch("[a-z][a-z0-9_]{0,39}", self.name)):
            raise InputError(f"A relation's name is in lower case with underscores, not {self.name!r}.")
        if not isinstance(self.examples, list | tuple):
            raise InputError(f"The examples of {self.name} are a list of sentences.")
        for example in self.examples:
            if not (isinstance(example, str) and MARKED_VALUE.search(example)):
                raise InputError(
                    f'An example marks its value, as in "I drive a [Civic].", unlike {example!r}.'
                )
        object.__setattr__(self, "examples", tuple(self.examples))


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Limits, time-outs and switches, for `PersonaGraph(settings=...)`.

    Attributes:
        count_tokens: Your LLM's token counter. Without one, a cautious estimate sizes each context.
        half_life_days: The age at which the evidence for a preference counts half.
        cache_bytes: Roughly the most memory for users' graphs. The latest is kept whatever its size.
        llm_timeout: Seconds to wait for each attempt at an LLM reply.
        llm_limit_name: The endpoint's name for the limit on a reply. By default it depends on the host.
        llm_reply_tokens: The most tokens for each reply, thinking included. By default 2,048 or 4,096.
        llm_context_tokens: The model's window, for a server that cuts a longer prompt without saying so.
        workers: The most processes that help with a large import. By default, one for each further core.
        redact: Mask e-mail addresses, phone, card and account numbers and keys before storing or sending.
        store_timeout: Seconds that a call waits for a store that is locked or away, before it raises.
        erase_timeout: Seconds that forgetting waits for other connections, before it raises.
        rewrite_queries: Let `llm=` rewrite each query in the user's style, at the cost of one more call.
        without: Parts of the ranking to switch off, to measure what they add.
        relations: Relations of your own, to read beside the built-in ones.
        hidden_topics: Topics, or groups of them such as "health" and "faith", that profiles leave out.
        catalogue_fields: Your metadata's names for "allergens", "ingredients", "diet", "price" and "stock",
            where they differ: `{"price": "cost", "allergens": ["contains", "may_contain"]}`.
        prompt_fields: The documents' metadata fields that a context shows. By default, those five.
    """

    count_tokens: Callable[[str], int] | None = None
    half_life_days: float = 365.0
    cache_bytes: int = 512 * 2**20
    llm_timeout: float = 60.0
    llm_limit_name: LimitName | None = None
    llm_reply_tokens: int | None = None
    llm_context_tokens: int | None = None
    workers: int | None = None
    redact: bool = False
    store_timeout: float = STORE_TIMEOUT
    erase_timeout: float = 30.0
    rewrite_queries: bool = False
    without: Collection[Part] = ()
    relations: Sequence[Relation] = ()
    hidden_topics: Collection[str] = ()
    catalogue_fields: Mapping[str, str | Sequence[str]] = field(default_factory=dict, hash=False)
    prompt_fields: Collection[str] | None = None

    def _check_collections(self) -> None:
        chosen = self.catalogue_fields
        if not (isinstance(chosen, Mapping) and chosen.keys() <= CATALOGUE_FIELDS.keys()):
            raise InputError(
                f"The setting catalogue_fields maps some of {', '.join(CATALOGUE_FIELDS)} to names."
            )
        lists = [
            ("relations", Relation, self.relations),
            ("hidden_topics", str, self.hidden_topics),
            ("prompt_fields", str, () if self.prompt_fields is None else self.prompt_fields),
            *((f"catalogue_fields[{k!r}]", str, v) for k, v in chosen.items() if not isinstance(v, str)),
        ]
        for name, kind, value in lists:
            if not (isinstance(value, list | tuple | Set) and all(isinstance(x, kind) for x in value)):
                raise InputError(f"The setting {name} is a list of {kind.__name__}, not {value!r}.")

    def __post_init__(self) -> None:
        self._check_collections()
        if len({relation.name for relation in self.relations}) < len(self.relations):
            raise InputError("The setting relations has one name twice.")
        if not set(self.without) <= set(get_args(Part)):
            raise InputError(f"The setting without lists some of {', '.join(get_args(Part))}.")
        if self.llm_limit_name not in (None, *get_args(LimitName)):
            raise InputError(f"The setting llm_limit_name is one of {', '.join(get_args(LimitName))}.")
        for name, least in (("workers", 0), ("llm_reply_tokens", 1), ("llm_context_tokens", 1)):
            value = getattr(self, name)
            if not (value is None or (isinstance(value, int) and value >= least)):
                raise InputError(f"The setting {name} is a whole number, {least} or more, not {value!r}.")
        for name in ("half_life_days", "cache_bytes", "llm_timeout", "store_timeout", "erase_timeout"):
            value = getattr(self, name)
            if not (isinstance(value, int | float) and value > 0):
                raise InputError(f"The setting {name} must be a number above 0, not {value!r}.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """How a context and its messages are worded, for `context(prompt=...)` and `ask(prompt=...)`.

    Attributes:
        personalize: "history" gives the events that match, "profile" the profile whatever the question,
            and "adaptive" a mix chosen for the question.
        style: Describe how the user writes, with examples, and ask for the same style.
        citations: Number the lines, and ask for citations. A small model answers better without.
        role: Who the assistant is, such as "You are a patient cooking teacher."
        template: A system message in place of ours, with {context} and perhaps {role} and {question}.
    """

    personalize: Personalize = "adaptive"
    style: bool = False
    citations: bool = True
    role: str | None = None
    template: str | None = None

    def __post_init__(self) -> None:
        if self.personalize not in get_args(Personalize):
            choices = ", ".join(get_args(Personalize))
            raise InputError(f"personalize is one of {choices}, not {self.personalize!r}.")
        if not isinstance(self.role, str | None):
            raise InputError(f"role is text, not {self.role!r}.")
        has_context = isinstance(self.template, str) and "{context}" in self.template
        if self.template is not None and not has_context:
            raise InputError("A template is text that holds {context}.")
