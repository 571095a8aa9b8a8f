"""The cognitive agent, which checks a draft answer against the evidence."""

import re
from dataclasses import replace
from functools import partial

from personagraph.agents.pool import Evidence, MessagePool
from personagraph.graphrag.generation.citations import strip_citations
from personagraph.graphrag.generation.conflicts import answer_faults
from personagraph.graphrag.generation.llm_answer import revise
from personagraph.models import ChatModel
from personagraph.records import Answer
from personagraph.text.formatting import join_with_and
from personagraph.text.passages import sentences
from personagraph.text.terms import terms

COGNITIVE = "cognitive"
# Evidence is weak if no hit is this relevant.
MIN_RELEVANCE = 0.35

_NAME_OR_NUMBER = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b\d{3,}\b")


def review_draft(llm: ChatModel | None, pool: MessagePool, evidence: Evidence, draft: Answer) -> Answer:
    """Have the LLM revise a faulty draft, once. With no LLM, add a caveat if the evidence is weak."""
    if llm and (faults := _faults(evidence, draft)):
        pool.post(COGNITIVE, f"had the draft revised, since it {join_with_and(faults)}")
        return revise(llm, draft, partial(_faults, evidence))
    missing = [word for word in evidence.missing if set(terms(word)).isdisjoint(terms(draft.context.text))]
    is_fact = evidence.found.plan.is_factual
    is_weak = all(candidate.relevance < MIN_RELEVANCE for candidate in evidence.candidates)
    if not llm and draft.citations and is_fact and missing and (is_weak or len(missing) > 1):
        pool.post(COGNITIVE, "added that the evidence is thin")
        caveat = f"This may not be the answer: nothing found has “{' '.join(missing)}”."
        return replace(draft, text=f"{draft.text}\n{caveat}")
    pool.post(COGNITIVE, "found no fault in the draft")
    return draft


def _faults(evidence: Evidence, answer: Answer) -> list[str]:
    """The answer's conflicts with preferences, and cited names or numbers that are not in the prompt."""
    prompt_terms = set(terms(" ".join(message["content"] for message in answer.context.messages)))
    marked = (answer.text[start:end] for start, end in sentences(answer.text))
    cited = " ".join(plain for sentence in marked if (plain := strip_citations(sentence)) != sentence)
    details = dict.fromkeys(_NAME_OR_NUMBER.findall(cited))
    invented = [word for word in details if not prompt_terms.issuperset(terms(word))]
    unsupported = [f"cites a source for {join_with_and(invented)}, which no source has"] if invented else []
    return [*answer_faults(evidence.found, answer), *unsupported]
