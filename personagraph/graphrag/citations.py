"""Numbering an answer's citations."""

from dataclasses import dataclass, field

from personagraph.records import Hit, Records


@dataclass
class Citations:
    """Numbers hits in the order that an answer first cites them."""

    hits: Records[Hit] = field(default_factory=lambda: Records(Hit))

    def mark(self, hit: Hit) -> str:
        if hit not in self.hits:
            self.hits.append(hit)
        return f"[{self.hits.index(hit) + 1}]"
