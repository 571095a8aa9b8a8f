"""A dry run of an import."""

from collections.abc import Mapping

from personagraph.api.arguments import user_id
from personagraph.logs import DateOrder, LogFormat, LogSource, Options, previewing
from personagraph.records import Preview


def preview(
    source: LogSource,
    *,
    user: str | None = None,
    format: str | LogFormat | None = None,
    columns: Mapping[str, str] | None = None,
    speaker: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
) -> Preview:
    """Read and check a source as `PersonaGraph.ingest` would, and write nothing. Bad rows are listed."""
    owner = None if user is None else user_id(user)
    options = Options(
        user=owner,
        format=format,
        columns=columns,
        speaker=speaker,
        date_order=date_order,
        encoding=encoding,
        on_error="skip",
    )
    return previewing.preview(source, options)
