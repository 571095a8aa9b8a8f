"""Text and Markdown files as documents, one a file."""

import re
from typing import Any

import yaml

from personagraph.logs.files import LogFile
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

SUFFIXES = (".md", ".markdown", ".txt")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_HEADING = re.compile(r"\s*# +(.+)\n*")


def read_page(file: LogFile) -> Row:
    """Its id is its path within the folder, and the folders on that path are among its tags."""
    path, name = file.name, file.path
    try:
        text = "".join(file.lines())
        cells, text = _split_front_matter(text)
    except PersonaGraphError as error:
        return Row(path, {}, str(error).removeprefix(path).lstrip(",: "))
    except (yaml.YAMLError, RecursionError):
        return Row(path, {}, "its front matter is not valid YAML. Quote values that hold a colon.")
    if "title" not in cells and (heading := _HEADING.match(text)):
        cells["title"], text = heading[1].strip(), text[heading.end() :]
    tags = cells.get("tags", [])
    tags = [*(tags if isinstance(tags, list) else str(tags).split(",")), *name.parts[:-1]]
    title = re.sub(r"[_-]+", " ", name.stem)
    return Row(path, {"id": name.as_posix(), "title": title, **cells, "text": text.strip(), "tags": tags})


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Values stay text, so that a title such as "No" or "1984" is not read as something else."""
    match = _FRONT_MATTER.match(text)
    cells = yaml.load(match[1], yaml.BaseLoader) if match else None
    return (cells, text[match.end() :]) if match and isinstance(cells, dict) else ({}, text)
