"""Choosing the files of a folder or an archive that hold records.

Exports come with many files that are not the user's log: uploads, other products' data, payment details.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from personagraph.logs.columns import ColumnMapper
from personagraph.logs.detection import DetectedFile, inspect_file
from personagraph.logs.exports import CHATGPT, CHROME, CLAUDE, TAKEOUT
from personagraph.logs.formats import matches_format
from personagraph.logs.io.files import LogFile
from personagraph.logs.options import Options
from personagraph.records import InputError, PersonaGraphError

HTML_ADVICE = (
    "is Google's activity as HTML. Export it again at Google Takeout, and choose JSON as its format."
)

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json(\.gz)?")
_JSON_KEY = re.compile(r'"([^"\\]{1,40})"\s*:')


class Selection(NamedTuple):
    """The files to read, and by their reason those that are passed over."""

    files: list[DetectedFile]
    passed_over: dict[str, list[LogFile]]


def select_files(files: Sequence[LogFile], options: Options, *, is_only_file: bool) -> Selection:
    detected, errors = list[DetectedFile](), dict[LogFile, PersonaGraphError]()
    for file in files:
        try:
            if not _is_activity_page(file) and (found := inspect_file(file, options, is_only_file)):
                detected.append(found)
        except PersonaGraphError as error:
            errors[file] = error
    roots = _export_roots(files, detected)
    foreign = {each.file for each in detected if _is_foreign(each, roots)}
    own = [each for each in detected if each.file not in foreign]
    exports = [each for each in own if each.is_export]
    chosen = [d for d in own if is_only_file or d.is_export or _has_records(d, options, bool(exports))]
    used = {each.file for each in chosen}
    pages = [file for file in files if _is_activity_page(file)]
    if pages and not chosen:
        raise InputError(f"{pages[0].name} {HTML_ADVICE}")
    for file in errors:  # outside an export, a damaged zip may be its next part
        if file.suffix == ".zip" and roots.keys().isdisjoint(PurePath(file.name).parents):
            raise errors[file]
    _check_unread([file for file in files if file not in used], errors, exports)
    reasons = {
        **dict.fromkeys(files, f"holding no {options.record_type}s"),
        **dict.fromkeys(errors, "unreadable"),
        **dict.fromkeys(foreign, "not the log of the export that it came with"),
        **dict.fromkeys(pages, "HTML, which Google Takeout can also export as JSON"),
    }
    passed_over: dict[str, list[LogFile]] = {}
    for file in (file for file in files if file not in used):
        passed_over.setdefault(reasons[file], []).append(file)
    return Selection(chosen, passed_over)


def _is_activity_page(file: LogFile) -> bool:
    with suppress(InputError):
        return file.suffix == ".html" and "outer-cell" in file.head()
    return False


def _export_roots(files: Sequence[LogFile], detected: Sequence[DetectedFile]) -> dict[PurePath, set[str]]:
    """The folders and archives that are one service's export, each with that service's formats."""
    roots: dict[PurePath, set[str]] = {}
    google = [d.file for d in detected if d.format in (TAKEOUT, CHROME)]
    for file in (
        *google,
        *(f for f in files if f.path.name == "archive_browser.html" or _is_activity_page(f)),
    ):
        parents = PurePath(file.name).parents
        if root := next((p for p in parents if p.name == "Takeout" or p.suffix == ".zip"), None):
            roots[root] = {TAKEOUT.name, CHROME.name}
    for each in detected:
        if each.format and each.format in (CHATGPT, CLAUDE) and _CONVERSATIONS.fullmatch(each.file.path.name):
            roots.setdefault(PurePath(each.file.name).parent, {each.format.name})
    return roots


def _is_foreign(detected: DetectedFile, roots: dict[PurePath, set[str]]) -> bool:
    """Whether the file lies within an export, and is not a part of that service's log."""
    path = PurePath(detected.file.name)
    root = next((parent for parent in reversed(path.parents) if parent in roots), None)
    if root is None:
        return False
    is_in_place = TAKEOUT.name in roots[root] or (path.parent == root and _CONVERSATIONS.fullmatch(path.name))
    return not (detected.format and detected.format.name in roots[root] and is_in_place)


def _has_records(table: DetectedFile, options: Options, is_beside_export: bool) -> bool:
    fields = options.column_mapper.candidates(table.columns).keys()
    if options.record_type == "document":
        is_log = "user" in ColumnMapper("event", {}).candidates(table.columns)
        return "id" in fields and not is_log and bool(fields & {"title", "text", "tags"})
    if is_beside_export:  # the export's other tables may well have a customer, a date and a comment
        return "user" in table.columns and "time" in fields and bool(fields & {"text", "item"})
    return not table.columns or bool(fields & {"user", "time"} or (options.user and "text" in fields))


def _check_unread(
    unread: Sequence[LogFile], errors: dict[LogFile, PersonaGraphError], exports: Sequence[DetectedFile]
) -> None:
    """Raise for an unreadable file, unless it is an export's by-product. A part of its log is none."""
    series = {_series(each.file) for each in exports}
    formats = {each.format.name: each.format for each in exports if each.format}.values()
    for file in unread:
        is_part = _series(file) in series or _CONVERSATIONS.fullmatch(file.path.name)
        if file in errors:
            keys = _json_keys(file)
            if not exports or is_part or any(matches_format(format, keys) for format in formats):
                raise errors[file]
        elif is_part and file.suffix == ".json" and not file.head().strip():
            raise InputError(f"{file.name}: empty, as if it was cut short. Fetch it again.")


def _series(file: LogFile) -> str:
    """What the numbered parts of one file share."""
    return re.sub(r"[\d_-]", "", file.path.name)


def _json_keys(file: LogFile) -> list[str]:
    with suppress(InputError):
        return _JSON_KEY.findall(file.head())
    return []
