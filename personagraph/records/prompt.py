"""How a prompt is personalized."""

from dataclasses import dataclass
from typing import Literal, get_args

from personagraph.records.errors import PersonaGraphError

Personalize = Literal["adaptive", "history", "profile"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    personalize: Personalize = "adaptive"
    """The raw events that match, the profile whatever the question, or a mix chosen for this question."""

    style: bool = False
    """Describe how the user writes, with examples, and ask for the same."""

    citations: bool = True
    """Number the lines, and ask for citations. A small model answers better without."""

    role: str | None = None
    """Who the assistant is, such as "You are a patient cooking teacher."."""

    template: str | None = None
    """The system message, in place of ours. It must hold {context}, and may hold {role} and {question}."""

    def __post_init__(self) -> None:
        if self.personalize not in get_args(Personalize):
            choices = ", ".join(get_args(Personalize))
            raise PersonaGraphError(f"personalize is one of {choices}, not {self.personalize!r}.")
        if not isinstance(self.role, str | None):
            raise PersonaGraphError(f"role is text, not {self.role!r}.")
        if self.template is not None and not (
            isinstance(self.template, str) and "{context}" in self.template
        ):
            raise PersonaGraphError("A template is text that holds {context}.")
