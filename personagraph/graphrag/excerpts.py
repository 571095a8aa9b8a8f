"""Cutting a long text down to the sentences that tell."""

from personagraph.text.passages import sentences
from personagraph.text.prose import one_line, shortened
from personagraph.text.terms import terms


def excerpt(text: str, query_terms: tuple[str, ...], limit: int) -> str:
    """One line of about `limit` characters at most, around the sentence with most of the query's words."""
    if len(text) <= limit:
        return one_line(text)
    spans = sentences(text)
    wanted = set(query_terms)
    best = max(spans, key=lambda span: len(wanted.intersection(terms(text[slice(*span)]))))
    end = max(stop for _, stop in spans if stop <= max(best[0] + limit, best[1]))
    start = min(first for first, _ in spans if first >= min(end - limit, best[0]))
    return shortened(
        ("…" if start > spans[0][0] else "") + text[start:end] + ("…" if end < spans[-1][1] else ""),
        limit + 2,
    )
