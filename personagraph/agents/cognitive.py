"""The cognitive step: checks a draft against the pool and the evidence, and adapts it."""

import re
from dataclasses import replace
from functools import partial

from personagraph.agents.pool import Evidence, Pool
from personagraph.agents.retrieval import is_weak
from personagraph.graphrag.citations import without_marks
from personagraph.graphrag.conflicts import conflicts
from personagraph.graphrag.generation import revised
from personagraph.models import LLM
from personagraph.records import Answer
from personagraph.text.passages import sentences
from personagraph.text.prose import listed
from personagraph.text.terms import terms

NAME = "cognitive"

_PARTICULAR = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b\d{3,}\b")


def adapt(llm: LLM | None, pool: Pool, evidence: Evidence, draft: Answer) -> Answer:
    """An LLM writes a faulty draft again, once. An extractive one is told where it falls short."""
    if llm and (faults := _faults(evidence, draft)):
        pool.post(NAME, f"had the draft revised, since it {listed(faults)}")
        return revised(llm, draft, partial(_faults, evidence))
    lacking = [word for word in evidence.missing if set(terms(word)).isdisjoint(terms(draft.context.text))]
    is_fact = evidence.found.plan.intent == "fact"
    if not llm and draft.citations and is_fact and lacking and (is_weak(evidence) or len(lacking) > 1):
        pool.post(NAME, "added that the evidence is thin")
        return replace(
            draft, text=f"{draft.text}\nThis may not be the answer: nothing found has “{' '.join(lacking)}”."
        )
    pool.post(NAME, "found no fault in the draft")
    return draft


def _faults(evidence: Evidence, answer: Answer) -> list[str]:
    """A name or a number in a sentence with a citation must stand in the prompt."""
    known = set(terms(" ".join(message["content"] for message in answer.context.messages)))
    marked = (answer.text[start:end] for start, end in sentences(answer.text))
    cited = " ".join(plain for sentence in marked if (plain := without_marks(sentence)) != sentence)
    invented = [
        word for word in dict.fromkeys(_PARTICULAR.findall(cited)) if not known.issuperset(terms(word))
    ]
    unsupported = [f"cites a source for {listed(invented)}, which no source has"] if invented else []
    return [*conflicts(evidence.found.graph, evidence.found.plan, answer.text), *unsupported]
