"""Numbering an answer's citations, and checking those that an LLM wrote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from personagraph.records import Hit, Records

# An index in code, such as x[0], is no citation.
_CITATION = re.compile(r"( ?)(?<![A-Za-z_](?=\[0\]))\[(\d{1,3}(?: *, *\d{1,3})*)\]")
_UNFINISHED = re.compile(r"\w*\s*(\[[\d, ]*)?$")


@dataclass
class Citations:
    """Numbers hits in the order that an answer first cites them. `sources` are the context's hits."""

    sources: Sequence[Hit] = ()
    hits: Records[Hit] = field(default_factory=lambda: Records(Hit))
    warnings: list[str] = field(default_factory=list)

    def cite(self, hit: Hit) -> str:
        if hit not in self.hits:
            self.hits.append(hit)
        return f"[{self.hits.index(hit) + 1}]"

    def renumber(self, pieces: Iterable[str]) -> Iterator[str]:
        """An LLM's reply with its citations renumbered. Text that may begin one waits for the next piece."""
        held, has_begun = "", False
        for piece in pieces:
            text = held + piece if has_begun else (held + piece).lstrip()
            unfinished = _UNFINISHED.search(text, max(len(text) - 200, 0))
            cut = unfinished.start() if unfinished else len(text)
            held = text[cut:]
            if ready := _CITATION.sub(self._renumber_match, text[:cut]):
                has_begun = True
                yield ready
        if held.strip():
            yield held.rstrip()

    def _renumber_match(self, match: re.Match[str]) -> str:
        marks = ""
        for number in map(int, match[2].split(",")):
            if 1 <= number <= len(self.sources):
                marks += self.cite(self.sources[number - 1])
            else:
                self.warnings.append(f"Dropped the citation [{number}]: the context has no such line.")
        return marks and match[1] + marks


def strip_citations(text: str) -> str:
    return _CITATION.sub("", text)
