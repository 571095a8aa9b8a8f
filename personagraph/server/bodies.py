"""The JSON bodies of requests: the Python calls' arguments, with JSON's types. The calls check the rest."""

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from personagraph.queries import Mode
from personagraph.records import Kind, Polarity, Prompt, Role
from personagraph.records.settings import Personalize
from personagraph.runtime.queries import CONTEXT_TOKENS

Count: TypeAlias = Annotated[int, Field(ge=0, le=2**31)]
Name: TypeAlias = str | int
Time: TypeAlias = Annotated[
    str | float, Field(description="ISO 8601, or Unix time.", examples=["2025-03-01"])
]
Object: TypeAlias = dict[str, Any]
Filters: TypeAlias = Annotated[Object, Field(examples=[{"metadata.channel": "web"}])]
Messages: TypeAlias = Annotated[list[Object], Field(examples=[[{"role": "user", "content": "I love tea."}]])]


class Body(BaseModel):
    """A misspelt argument is refused. Left out in silence, a condition of `forget` would erase too much."""

    model_config = ConfigDict(extra="forbid", strict=True)

    def arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set}


class AddMessages(Body):
    messages: Messages
    session: Name | None = None
    time: Time | None = None
    metadata: Object | None = None


class Add(Body):
    text: str | None = None
    id: Name | None = None
    time: Time | None = None
    kind: Kind | None = None
    role: Role | None = None
    title: str | None = None
    item: Name | None = None
    speaker: str | None = None
    session: Name | None = None
    value: float | None = None
    scale: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    label: str | None = None
    tags: list[str] | None = None
    metadata: Object | None = None


class Events(Body):
    filters: Filters | None = None
    limit: Count | None = None
    offset: Count = 0


class Query(Body):
    query: str
    as_of: Time | None = None
    mode: Mode = "auto"
    filters: Filters | None = None


class Search(Query):
    k: Count = 10


class PromptOptions(Body):
    personalize: Personalize = "adaptive"
    style: bool = False
    citations: bool = True
    role: str | None = None
    template: str | None = None


class GetContext(Query):
    max_tokens: Count = CONTEXT_TOKENS
    cohorts: bool = False
    prompt: PromptOptions | None = None
    document_filters: Filters | None = None
    history: Messages | None = None

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"prompt": Prompt(**self.prompt.arguments()) if self.prompt else None}


class Ask(GetContext):
    agents: bool = False


class Preferences(Body):
    as_of: Time | None = None
    history: bool = False


class Facts(Preferences):
    subject: str | None = None
    relation: str | None = None
    value: str | None = None
    topic: str | None = None


class Correct(Body):
    target: str
    polarity: Polarity | None


class Retract(Body):
    id: str


class SetFact(Body):
    relation: str
    value: str
    subject: str = "user"


class Recommend(Body):
    k: Count = 10
    filters: Filters | None = None


class SearchDocuments(Recommend):
    query: str
    unseen: bool = False


class Forget(Body):
    event: Name | list[Name] | None = None
    about: str | None = None
    before: Time | None = None
    session: Name | None = None
    dry_run: bool = False


class AddDocuments(Body):
    documents: Annotated[list[Object], Field(examples=[[{"id": "b7", "title": "Atlas of Clouds"}]])]


class RemoveDocuments(Body):
    ids: list[Name]
