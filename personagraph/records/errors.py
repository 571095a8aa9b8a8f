"""The one error that callers need to catch."""


class PersonaGraphError(Exception):
    """Input, a file, a model or a server is at fault. The message names the cause and the fix."""


def missing_extra(need: str, extra: str) -> PersonaGraphError:
    return PersonaGraphError(
        f"{need} needs the '{extra}' extra. In personagraph's source folder, run: pip install '.[{extra}]'"
    )
