"""Reading a Markdown or text file as one document."""

import re
from typing import Any

import yaml

from personagraph.logs.io.files import LogFile
from personagraph.logs.rows import Row
from personagraph.records import InputError

SUFFIXES = (".md", ".markdown", ".txt")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_HEADING = re.compile(r"\s*# +(.+)\n*")


def read_document(file: LogFile) -> Row:
    """Read a document. Its id is its relative path, and the folders on that path are added to its tags."""
    where, path = file.name, file.path
    try:
        cells, text = _split_front_matter("".join(file.lines()))
    except InputError as error:
        return Row(where, {}, str(error).removeprefix(where).lstrip(",: "))
    except (yaml.YAMLError, RecursionError):
        return Row(where, {}, "its front matter is not valid YAML. Quote values that hold a colon.")
    if "title" not in cells and (heading := _HEADING.match(text)):
        cells["title"], text = heading[1].strip(), text[heading.end() :]
    tags = cells.get("tags", [])
    tags = [*(tags if isinstance(tags, list) else str(tags).split(",")), *path.parts[:-1]]
    title = re.sub(r"[_-]+", " ", path.stem)
    return Row(where, {"id": path.as_posix(), "title": title, **cells, "text": text.strip(), "tags": tags})


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the YAML front matter and the body. Values stay text, so a title can be "No" or "1984"."""
    match = _FRONT_MATTER.match(text)
    cells = yaml.load(match[1], yaml.BaseLoader) if match else None
    return (cells, text[match.end() :]) if match and isinstance(cells, dict) else ({}, text)
