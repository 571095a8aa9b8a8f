"""An answer written by an LLM: whole or streamed, revised, or by map-reduce over communities."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

from personagraph.graphrag.context.layout import community_line
from personagraph.graphrag.context.prompting import fenced
from personagraph.graphrag.generation.citations import Citations, strip_citations
from personagraph.graphrag.generation.conflicts import Check, add_warnings
from personagraph.models import ChatModel
from personagraph.models.llms.thinking import without_thinking
from personagraph.models.usage import UsageTracker
from personagraph.records import (
    Answer,
    AnswerStream,
    Community,
    Completion,
    Context,
    Message,
    ModelError,
    PersonaGraphError,
    Usage,
)
from personagraph.text.formatting import shortened

REVISION_PROMPT = files(__package__).joinpath("revision.txt").read_text(encoding="utf-8")
MAP_PROMPT = files(__package__).joinpath("map.txt").read_text(encoding="utf-8")
SUMMARIES_PER_CALL = 12
MAX_SUMMARIES = 48
NOTE_CHARACTERS = 1200


def generate_answer(llm: ChatModel, context: Context) -> Answer:
    return answer_from(context, llm.complete(context.messages))


def answer_from(context: Context, reply: Completion) -> Answer:
    """The answer in a finished reply, with its citations checked."""
    return AnswerStream(_read_reply(context, [reply])).answer


def stream_answer(llm: ChatModel, context: Context) -> Generator[str, None, Answer]:
    """Yields the answer's text in pieces, and returns the whole answer."""
    return _read_reply(context, llm.stream(context.messages))


def revise(llm: ChatModel, draft: Answer, check: Check) -> Answer:
    """Have a faulty draft rewritten, once. If that call fails, the draft is returned with warnings."""
    if not (faults := check(draft)):
        return draft
    context = draft.context
    request = REVISION_PROMPT.format(faults="\n".join(f"- It {fault}." for fault in faults))
    previous = Message(role="assistant", content=strip_citations(draft.text))
    messages = [*context.messages, previous, Message(role="user", content=request)]
    try:
        second = generate_answer(llm, replace(context, messages=messages))
    except PersonaGraphError as error:
        failure = f"The revision failed: {error}"
        return add_warnings(replace(draft, warnings=(*draft.warnings, failure)), check)
    warnings = (*second.warnings, *(f"Revised once, since the first draft {fault}." for fault in faults))
    revision = replace(second, context=context, usage=draft.usage + second.usage, warnings=warnings)
    return add_warnings(revision, check)


def add_community_notes(
    llm: ChatModel, communities: Sequence[Community], context: Context, usage: UsageTracker
) -> Context:
    """The map step of a global answer: the LLM takes notes on the summaries, and those join the prompt."""
    system, *chat = context.messages
    starts = range(0, min(len(communities), MAX_SUMMARIES), SUMMARIES_PER_CALL)

    def take_notes(start: int) -> Completion:
        summaries = "\n".join(map(community_line, communities[start : start + SUMMARIES_PER_CALL]))
        instruction = Message(role="system", content=MAP_PROMPT.format(summaries=fenced(summaries)))
        return llm.complete([instruction, *chat])

    with ThreadPoolExecutor(MAX_SUMMARIES // SUMMARIES_PER_CALL) as pool:
        replies = list(pool.map(take_notes, starts))
    for reply in replies:
        usage.add(reply.usage)
    notes = "\n".join(f"- {shortened(r.text, NOTE_CHARACTERS)}" for r in replies if r.text.strip())
    content = f"{system['content']}\nNotes on all their themes, also data:\n{fenced(notes)}"
    return replace(context, messages=[Message(role="system", content=content), *chat])


def _read_reply(context: Context, pieces: Iterable[Completion]) -> Generator[str, None, Answer]:
    received: list[Completion] = []

    def texts() -> Iterator[str]:
        for piece in pieces:
            received.append(piece)
            yield piece.text

    citations, text = Citations([*context.hits, *context.documents]), ""
    for ready in citations.renumber(texts()):
        text += ready
        yield ready
    truncated = any(piece.truncated for piece in received)
    whole = "".join(piece.text for piece in received)
    if (reply := without_thinking(whole)) != whole:  # a stream showed only at its closing tag that it thought
        return answer_from(context, Completion(reply, sum((p.usage for p in received), Usage()), truncated))
    if not whole.strip():
        spent = "used all of its tokens before it answered. Raise the setting llm_reply_tokens"
        raise ModelError(f"The LLM {spent if truncated else 'sent an empty reply. Ask again'}.")
    warnings = ["The answer was cut off by a limit."] if truncated else []
    warnings += citations.warnings
    if "[1] " in context.text and not citations.hits:
        warnings.append("The answer cites nothing from the history.")
    usage = replace(sum((piece.usage for piece in received), Usage()), calls=1)
    return Answer(text, citations.hits, context, usage, tuple(dict.fromkeys(warnings)))
