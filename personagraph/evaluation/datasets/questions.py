"""Your own questions about a store that you have built: rows of user, question, evidence and category."""

from pathlib import Path

from personagraph.evaluation.datasets.shapes import Question, RetrievalSet
from personagraph.logs import BadRowError, Row, cells, read_table


def load_questions(path: Path) -> RetrievalSet:
    return RetrievalSet([], list(map(_question, read_table(path))))


def _question(row: Row) -> Question:
    if row.fault:
        raise BadRowError(row, row.fault)
    given = {
        str(name).strip().lower(): value for name, value in row.cells.items() if not cells.is_empty(value)
    }
    for field in ("user", "question", "evidence"):
        if given.get(field, []) == []:
            raise BadRowError(
                row, "missing. A question needs user, question and evidence (event ids).", field
            )
    try:
        gold = tuple(frozenset([id]) for id in cells.to_tags(given["evidence"]))
        return Question(
            cells.to_name(given["user"]),
            cells.to_text(given["question"]),
            gold,
            cells.to_name(given.get("category", "")),
        )
    except ValueError as error:
        raise BadRowError(row, f"a value {error}") from None
