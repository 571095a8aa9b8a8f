"""What each of a session's steps adds to recall@3 on TREC iKAT's conversations, turn by turn.

python -m benchmarks.agents PATH
"""

import argparse
import re
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from personagraph.agents import orchestrator, reranking, retrieval
from personagraph.evaluation.conversations import K, session_recalls
from personagraph.evaluation.datasets.profiles import load_ikat


def as_said(session, turn):
    return session.search(turn.text, K)


def with_typos(session, turn):
    """Each long word loses its fourth letter."""
    return session.search(re.sub(r"\b(\w{3})\w(\w{3,})", r"\1\2", turn.text), K)


def after_feedback(session, turn):
    """The user judges each hit, and then asks again."""
    hits = as_said(session, turn)
    for hit in hits if turn.gold else ():
        session.feedback(hit, helpful=any(hit.id in part for part in turn.gold))
    return as_said(session, turn) if turn.gold else hits


def without(step):
    return patch.object(orchestrator, "AFTER_SEARCH", [s for s in orchestrator.AFTER_SEARCH if s is not step])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    data = load_ikat(parser.parse_args().path)
    rows = {
        "nothing": nullcontext(),
        "leaning towards the conversation": without(reranking.rerank),
        "correcting the spelling": patch.object(retrieval, "_spelling_corrected", return_value=None),
        "lowering rejected hits": without(reranking.apply_feedback),
    }
    print("| Without | As said | With typos | Asked again after feedback |")
    for name, change in rows.items():
        with change:
            recalls = [fmean(session_recalls(data, search=s)) for s in (as_said, with_typos, after_feedback)]
        print(f"| {name} |", *(f"{recall:.3f} |" for recall in recalls), flush=True)


if __name__ == "__main__":
    main()
