"""Text and Markdown files as documents, one a file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from personagraph.logs.files import read_lines
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

SUFFIXES = (".md", ".markdown", ".txt")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_HEADING = re.compile(r"\s*# +(.+)\n*")


def read_pages(path: Path) -> Iterator[Row]:
    """A file's id is its path within the folder, and the folders on that path are among its tags."""
    if not path.is_dir():
        yield _page(path, Path(path.name))
        return
    names = sorted(file.relative_to(path) for file in path.rglob("*") if not file.is_dir())
    visible = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    pages = [name for name in visible if name.suffix.lower() in SUFFIXES]
    if not pages:
        raise PersonaGraphError(f"{path}: holds no {', '.join(SUFFIXES)} file. Give a table by its own path.")
    yield from (_page(path / name, name) for name in pages)


def _page(path: Path, name: Path) -> Row:
    try:
        text = re.sub(r"\r\n?", "\n", "".join(read_lines(path)))
        cells, text = _split_front_matter(text)
    except PersonaGraphError as error:
        return Row(str(path), {}, str(error).removeprefix(str(path)).lstrip(",: "))
    except (yaml.YAMLError, RecursionError):
        return Row(str(path), {}, "its front matter is not valid YAML. Quote values that hold a colon.")
    if "title" not in cells and (heading := _HEADING.match(text)):
        cells["title"], text = heading[1].strip(), text[heading.end() :]
    tags = cells.get("tags", [])
    tags = [*(tags if isinstance(tags, list) else str(tags).split(",")), *name.parts[:-1]]
    title = re.sub(r"[_-]+", " ", name.stem)
    return Row(
        str(path), {"id": name.as_posix(), "title": title, **cells, "text": text.strip(), "tags": tags}
    )


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Values stay text, so that a title such as "No" or "1984" is not read as something else."""
    match = _FRONT_MATTER.match(text)
    cells = yaml.load(match[1], yaml.BaseLoader) if match else None
    return (cells, text[match.end() :]) if match and isinstance(cells, dict) else ({}, text)
