"""An answer written by an LLM, whole or piece by piece."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

from personagraph.graphrag.citations import Citations, without_marks
from personagraph.models import LLM
from personagraph.models.llm import REPLY_TOKENS, reply_of, reply_pieces
from personagraph.records import Answer, AnswerStream, Completion, Context, Message, PersonaGraphError, Usage

REVISION = files(__package__).joinpath("revision.txt").read_text(encoding="utf-8")

Check = Callable[[Answer], Sequence[str]]


def generated_answer(llm: LLM, context: Context) -> Answer:
    return answer_from(context, reply_of(llm, context.messages))


def answer_from(context: Context, reply: Completion) -> Answer:
    return AnswerStream(_answer(context, [reply])).answer


def streamed_answer(llm: LLM, context: Context) -> Generator[str, None, Answer]:
    return _answer(context, reply_pieces(llm, context.messages))


def flagged(answer: Answer, check: Check) -> Answer:
    return replace(answer, warnings=(*answer.warnings, *(f"The answer {fault}." for fault in check(answer))))


def revised(llm: LLM, draft: Answer, check: Check) -> Answer:
    """A draft with faults is written again, once. If that call fails, the draft stands, flagged."""
    faults = check(draft)
    if not faults:
        return draft
    context = draft.context
    request = REVISION.format(faults="\n".join(f"- It {fault}." for fault in faults))
    turns = [
        Message(role="assistant", content=without_marks(draft.text)),
        Message(role="user", content=request),
    ]
    try:
        second = generated_answer(llm, replace(context, messages=[*context.messages, *turns]))
    except PersonaGraphError as error:
        return flagged(replace(draft, warnings=(*draft.warnings, f"The revision failed: {error}")), check)
    warnings = (*second.warnings, *(f"Revised once, since the first draft {fault}." for fault in faults))
    return flagged(
        replace(second, context=context, usage=draft.usage + second.usage, warnings=warnings), check
    )


def _answer(context: Context, pieces: Iterable[Completion]) -> Generator[str, None, Answer]:
    received: list[Completion] = []

    def texts() -> Iterator[str]:
        for piece in pieces:
            received.append(piece)
            yield piece.text

    citations, text = Citations([*context.hits, *context.documents]), ""
    for ready in citations.checked(texts()):
        text += ready
        yield ready
    truncated = any(piece.truncated for piece in received)
    if not any(piece.text.strip() for piece in received):
        cause = f"used all {REPLY_TOKENS} tokens before it answered" if truncated else "sent an empty reply"
        raise PersonaGraphError(f"The LLM {cause}. Ask again, or use another model.")
    warnings = [
        *(["The answer was cut off by a limit."] if truncated else []),
        *citations.warnings,
        *(
            []
            if citations.hits or "[1] " not in context.text
            else ["The answer cites nothing from the history."]
        ),
    ]
    usage = replace(sum((piece.usage for piece in received), Usage()), calls=1)
    return Answer(text, citations.hits, context, usage, tuple(dict.fromkeys(warnings)))
