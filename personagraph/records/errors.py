"""The errors that callers catch. Each message names the cause and the fix."""


class PersonaGraphError(Exception):
    """The base of every error that input, a model or a store can cause."""


class InputError(PersonaGraphError):
    """An argument, a setting, a file or one of its rows is invalid. Trying again will not help."""


class ModelError(PersonaGraphError):
    """An embedder, a spaCy pipeline, a reranker, an extractor or an LLM could not be loaded, or failed."""


class StoreError(PersonaGraphError):
    """The store cannot be opened, read or written, or was built with another embedder."""


def missing_extra(feature: str, extra: str) -> PersonaGraphError:
    return PersonaGraphError(
        f"{feature} needs the '{extra}' extra. In personagraph's source folder, run: pip install '.[{extra}]'"
    )
