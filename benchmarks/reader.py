"""Let flan-t5-base answer from each kind of context, at one token budget.

python -m benchmarks.reader locomo|prefeval|webquestions PATH [--store FILE] [--count N] [--held-back]

`--held-back` draws other questions than the reported ones, for working on the context and the prompt.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from hashlib import blake2b
from pathlib import Path

from transformers import AutoTokenizer

from personagraph import Completion, PersonaGraph, Prompt, Settings
from personagraph.evaluation.datasets.common import read_json, read_records
from personagraph.evaluation.datasets.preferences import PREFEVAL_USERS, load_prefeval
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.run import prepare
from personagraph.graphrag.context.prompting import chat_messages
from personagraph.models.llms.local_chat import LocalChat
from personagraph.models.loading import cache_folder
from personagraph.text.formatting import one_line
from personagraph.text.terms import stems, words

MODEL = "google/flan-t5-base"
BUDGET = 256
REPLY_TOKENS = 20
SAMPLE = 300
OURS, FLAT = "personagraph", "flat retrieval"
# So small a model follows no long instruction, so every row gets this one.
PROMPT = Prompt(template="Answer the question from these notes.\n\n{context}", citations=False)
ASKED = "Which option does not go against the user's preferences?"
TOKENIZER = AutoTokenizer.from_pretrained(MODEL)


def count_tokens(text):
    return len(TOKENIZER(text, add_special_tokens=False, verbose=False).input_ids)


class Reader:
    """Replies are kept on disk, so a second run pays only for prompts that have changed."""

    def __init__(self):
        self.model = LocalChat(MODEL, 600)
        self.folder = cache_folder() / "evaluation" / "replies"
        self.folder.mkdir(parents=True, exist_ok=True)

    def complete(self, messages, *, max_tokens=None):
        file = self.folder / blake2b(repr((MODEL, messages)).encode(), digest_size=16).hexdigest()
        if not file.exists():
            file.write_text(self.model.complete(messages, max_tokens=REPLY_TOKENS).text or "?")
        return Completion(file.read_text())

    def read(self, context, question):
        return self.complete(chat_messages(PROMPT, context, [{"role": "user", "content": question}])).text


def packed(lines):
    """As many lines as the budget holds, the last one cut."""
    text = "\n".join(lines)
    offsets = TOKENIZER(
        text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    ).offset_mapping
    return text[: offsets[BUDGET - 1][1]] if len(offsets) > BUDGET else text


def contexts(user, flat_user, question, gold):
    """Flat retrieval skips the assistant's long turns, which only helps it."""
    events = {event.id: event for event in user.events() if event.role != "assistant"}

    def lines(ids):
        found = (events[id] for id in ids if id in events)
        return packed(f"{e.time:%d %B %Y}, {e.speaker or 'user'}: {one_line(e.text)}" for e in found)

    return {
        "no history": "",
        FLAT: lines(hit.id for hit in flat_user.search(question, 30, mode="flat")),
        OURS: user.context(question, BUDGET, prompt=PROMPT).text,
        "gold evidence": lines(gold),
    }


def sample(cases, options):
    shuffled = random.Random(0).sample(cases, len(cases))
    return (shuffled[::-1] if options.held_back else shuffled)[: options.count]


def token_f1(reply, answer):
    ours, theirs = (
        stems([w for w in words(t) if w not in ("a", "an", "the", "and")]) for t in (reply, answer)
    )
    return 2 * (Counter(ours) & Counter(theirs)).total() / max(len(ours) + len(theirs), 1)


def open_graph(store, without=(), **options):
    return PersonaGraph(store, settings=Settings(count_tokens=count_tokens, without=without), **options)


def locomo(reader, options):
    """Flat retrieval is BM25, the best baseline on this data."""
    data, experiment = prepare("locomo", options.path, options.store)
    with open_graph(experiment.store) as graph, open_graph(experiment.store, ["meaning"]) as bm25:
        for case in sample(data.questions, options):
            gold = sorted(frozenset().union(*case.gold))
            found = contexts(graph.user(case.user), bm25.user(case.user), case.text, gold)
            yield {
                row: token_f1(reader.read(text, f"Question: {case.text}\nAnswer in words:"), case.answer)
                for row, text in found.items()
            }


def prefeval(reader, options):
    data = load_prefeval(
        options.path,
        range(PREFEVAL_USERS, PREFEVAL_USERS + 10) if options.held_back else range(PREFEVAL_USERS),
    )
    records = (record for file in (options.path / "mcq_options").glob("*.json") for record in read_json(file))
    choices = {(r["question"], r["preference"]): r["classification_task_options"] for r in records}
    with open_graph(options.store or ":memory:") as graph:
        graph.ingest(data.events)
        for number, case in enumerate(sample(data.questions, options)):
            right, *_ = offered = choices[case.text, case.preference]
            lettered = dict(zip("ABCD", random.Random(number).sample(offered, len(offered)), strict=True))
            listed = "\n".join(f"({letter}) {option}" for letter, option in lettered.items())
            question = f"Question: {case.text}\n{ASKED}\nOptions:\n{listed}\nAnswer:"
            user = graph.user(case.user)
            found = contexts(user, user, case.text, [case.evidence])
            yield {row: chosen(reader.read(text, question), lettered) == right for row, text in found.items()}


def chosen(reply, lettered):
    letter = re.match(r"\W*([A-D])(\W*$|[).])", reply)
    return (
        lettered[letter[1]] if letter else max(lettered.values(), key=lambda option: token_f1(reply, option))
    )


def webquestions(reader, options):
    """The passages of all questions form one corpus. A reply is right if it holds one of the answers."""
    records = read_records(options.path)
    passages = sorted({one_line(passage) for record in records for passage in record["passages"]} - {""})
    with open_graph(options.store or ":memory:", llm=reader) as graph:
        graph.add_documents({"id": number, "text": text} for number, text in enumerate(passages))
        user = graph.user("nobody")
        for record in sample(records, options):
            question = record["question"]
            plain = packed(hit.text for hit in user.search_documents(question))
            replies = {
                "plain RAG": reader.read(plain, question),
                "agents": user.ask(question, max_tokens=BUDGET, prompt=PROMPT, agents=True).text,
            }
            answers = [f" {' '.join(words(answer))} " for answer in record["answers"]]
            yield {
                row: any(a in f" {' '.join(words(text))} " for a in answers) for row, text in replies.items()
            }


TASKS = {
    "locomo": (locomo, "answer F1", OURS, FLAT),
    "prefeval": (prefeval, "accuracy", OURS, FLAT),
    "webquestions": (webquestions, "accuracy", "agents", "plain RAG"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--store")
    parser.add_argument("--count", type=int, default=SAMPLE)
    parser.add_argument("--held-back", action="store_true")
    options = parser.parse_args()
    run, metric, ours, theirs = TASKS[options.task]
    scores = defaultdict(list)
    for case in run(Reader(), options):
        for row, score in {**case, f"{ours} less {theirs}": case[ours] - case[theirs]}.items():
            scores[row].append(score)
    print(
        Report(
            f"{options.task}, {len(scores[ours])} questions",
            {r: {metric: estimate(s)} for r, s in scores.items()},
        )
    )


if __name__ == "__main__":
    main()
