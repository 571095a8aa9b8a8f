"""The notation for labelled statements, as in docs/internals/reader.md: `~works_at@sister: Siemens`.

Labels of other people's text give offsets in place of words, and name their message by a hash. So they
can be shared without the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

_LABEL = re.compile(
    r"(?P<before>[~?]*)(?P<relation>[a-z_]+)(?P<after>[!*^]*)(?:@(?P<who>[^:]+))?: *(?P<span>.+)", re.DOTALL
)
_OFFSETS = re.compile(r"(\^?)(\d+)-(\d+)")


@dataclass(frozen=True, slots=True)
class StatementLabel:
    """A span of a message or of the turn before it. `degree` is "!" if strong, and "*" for a favourite."""

    relation: str
    span: str
    start: int
    in_before: bool = False
    who: str | None = None
    ended: bool = False
    minor: bool = False
    degree: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.span)


def message_hash(before: str, text: str) -> str:
    return blake2b(f"{before}\n{text}".encode(), digest_size=6).hexdigest()


def read_label_rows(table: str) -> Iterator[tuple[str, list[str]]]:
    """Each line's hash and labels. A line is a source, a hash and any labels, with tabs between them."""
    for line in table.splitlines():
        if line and not line.startswith("#"):
            _, hash, *labels = line.split("\t")
            yield hash, labels


def parse_label(label: str, before: str, text: str, *, by_offsets: bool = False) -> StatementLabel:
    """Raises ValueError if the label is malformed, or if its words are not in the message."""
    if not (parts := _LABEL.fullmatch(label.strip())):
        raise ValueError(f"{label!r} is not of the form relation: span")
    in_before, who = "^" in parts["after"], parts["who"]
    source = before if in_before else text
    if by_offsets:
        start, end = map(int, parts["span"].split("-"))
        if who and (at := _OFFSETS.fullmatch(who)):
            who = (before if at[1] else text)[int(at[2]) : int(at[3])]
    elif found := find_words(parts["span"], source):
        start, end = found
    else:
        raise ValueError(f"{parts['span']!r} is not in the {'turn before' if in_before else 'message'}")
    ended, minor, degree = "~" in parts["before"], "?" in parts["before"], parts["after"].replace("^", "")
    return StatementLabel(parts["relation"], source[start:end], start, in_before, who, ended, minor, degree)


def find_words(words: str, text: str) -> tuple[int, int] | None:
    """The first occurrence. Whole words in the same case are preferred."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    whole = rf"(?<!\w){pattern}(?!\w)"
    matches = (re.search(each, text) for each in (whole, f"(?i){whole}", pattern))
    return next((match.span() for match in matches if match), None)
