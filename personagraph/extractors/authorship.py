"""Whose words a text is: who wrote an event, and which parts of it they only pasted, quoted or relayed."""

import html
import re
from collections.abc import Iterator

from personagraph.records import Event
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Span
from personagraph.text.terms import words

# The kinds of event whose text the user wrote.
AUTHORED_KINDS = ("message", "note", "rating", "like", "dislike")
# It pads a replacement to the length of what it replaces. Tokenizers ignore it.
PADDING = "\u200b"

# These tags format the writer's own text, or wrap it. Any other pair holds something that was put in.
BLOCK_TAGS = ("p", "br", "li", "div")
OWN_TAGS = frozenset(
    "p br b i u em strong span div li ul ol a font body html h1 h2 h3 h4 table tr td "
    "user human message user_message user-message query user_query question input user_input".split()
)
# Before a colon, these words head the writer's own remark, and name no speaker.
HEADINGS = frozenset(
    "me myself user note notes update edit ps fyi btw nb context background question important reminder "
    "warning also but and anyway problem issue goal goals task request info details about summary tldr "
    "correction allergies allergy diet restrictions preferences constraints requirements budget likes "
    "dislikes health medical hobbies job work family location name age fact news confession catch thing "
    "remember pros cons honestly seriously first second finally disclaimer caveat reason situation answer "
    "review verdict".split()
)

_PLAIN = str.maketrans("‘’\xb4\u02bc“”„\xa0\u202f\t\r", "''''\"\"\"    ")
FIRST_PERSON = re.compile(r"(?i)\b(?:i|im|my|me|we|our)\b")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,40})(?:\s[^<>]{0,500})?/?>")
_ENTITY = re.compile(r"&(?:#\d{1,6}|#x[\da-fA-F]{1,6}|[a-z]{2,8});")
_SET_APART = re.compile(
    r"(`{3,}+|~{3,}+|\"{3})[\s\S]*?(?:\1|\Z)"  # fenced
    r"|^ {0,8}>(?![.:_<]).*"  # quoted as in e-mail
    r"|^(?:On .{5,120} wrote:\n(?!\s{0,4}>)"
    r"|[- ]{0,12}(?i:original|forwarded|begin forwarded) message)[\s\S]*",
    re.MULTILINE,
)
# What `context` and `profile` write, which applications log back as a part of the user's turn.
_OUR_OWN = re.compile(
    r"^(?:Constraints \(always.*|Themes:|Writing style:|People like this user:|Shared documents \(.*"
    r"|Standing instructions \(.*"
    r"|(?:Preferences|Facts|History):"
    r"(?=\n(?:\[\d+\] |- (?:[a-z_]+s |must |.*(?:\[\d+\]$|\b(?:user|assistant): )))))"
    r"(?:\n(?:- |\[\d+\] ).*)+"
    r"|^[A-Z][A-Za-z ()]{2,30}: .*(?:\]\)?|events?\))\.$",
    re.MULTILINE,
)
_QUOTED = re.compile(
    r"\"[^\"\n]{8,2000}\"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){8,2000}'(?!\w)"
    r"|«[^«»]{8,2000}»|`[^`\n]{8,500}`"
)
_INTRODUCES = re.compile(
    r"(?i)(?:(?:^|(?<=[.!?\n,] )|(?<=\n)|\b(?:please|you|pls|me|to|and) )"
    r"(?:translate|proofread|rewrite|rephrase|reword|paraphrase|summari[sz]e|edit|polish|shorten|correct|fix"
    r"|improve|classify|transcribe"
    r"|(?:check|review|continue|complete|analy[sz]e|grade|make) (?:this|these|my|the))\b"
    r"|\b(?:reply|respond|answer)(?: to)? th(?:is|e following)"
    r"|\b(?:what does|is) this (?:mean|correct|sentence)"
    r"|\bhow (?:do|would|can) (?:you|i) say"
    r"|(?<!\bi )(?<!\bwe )"
    r"\b(?:said|says|texted|wrote|writes|messaged|emailed|posted|replied|asked|asks|told me|sent|reads)\b"
    r"|\b(?:this|an?|the|his|her|their) (?:\w+ )?"
    r"(?:message|text|e-?mail|letter|post|review|tweet|bio|dm) (?:from|by|i got)"
    r")[^:.!?\n]{0,80}(?:[.?]?:(?!//)|[.?]?(?=\n\n))"
)
_ASKS_TO_SAY = re.compile(
    r"(?i)\b(?:how (?:do|would|can) (?:you|i) say|translate|pretend(?: that)?|imagine) (?=i\b|my\b)[^.!?\n]*"
)
_RESUMES = re.compile(
    r"(?i)(?:(?<=[.!?\"] )|(?<=\n))"
    r"(?:by the way|btw|p\.?s\b|for context|unrelated|as for me|personally|anyway|for the record|me,)"
)
_SPEAKER = re.compile(
    r"^ {0,8}(\[[^\]\n]{3,30}\] ?|[\d/.,: ]{8,22}(?:[APM]{2} )?- )?"
    r"([A-Z][\w'.-]{0,20}(?: [A-Z][\w'.-]{0,20}){0,2}): .+",
    re.MULTILINE,
)


def speaks_for_user(event: Event) -> bool:
    """Whether "I" in the text is the user. In a page that they viewed, it is not."""
    return event.role == "user" and event.kind in AUTHORED_KINDS


def speaker_of(event: Event) -> str | None:
    """Who "I" is in the text: the user, a named person whom they talk with, or nobody."""
    if speaks_for_user(event):
        return THE_USER
    is_person = event.role == "other" and event.kind == "message"
    return event.speaker if is_person and (event.speaker or "").lower() != THE_USER else None


def own_words(text: str) -> str:
    """The text in plain characters, with all that its writer did not say blanked. Every offset stays."""
    text = _ENTITY.sub(lambda m: html.unescape(m[0]).ljust(len(m[0]), PADDING), text).translate(_PLAIN)
    for find in (_set_apart, _tagged, _quotations, _introduced, _others_lines):
        text = _blanked(text, find(text))
    return text


def is_all_own(text: str) -> bool:
    return words(own_words(text)) == words(html.unescape(text))


def _blanked(text: str, spans: Iterator[Span]) -> str:
    """Each part becomes a line break, which ends the sentence before it, and then padding."""
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        if (start := max(start, done)) < end:
            is_inline = (tag := _TAG.fullmatch(text, start, end)) and tag[2].lower() not in BLOCK_TAGS
            pieces += text[done:start], PADDING * (end - start) if is_inline else "\n".ljust(end - start)
            done = end
    return "".join([*pieces, text[done:]])


def _set_apart(text: str) -> Iterator[Span]:
    return (match.span() for pattern in (_SET_APART, _OUR_OWN) for match in pattern.finditer(text))


def _tagged(text: str) -> Iterator[Span]:
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        if (name := tag[2].lower()) in OWN_TAGS:
            yield tag.span()
        elif not tag[1]:
            opened.setdefault(name, tag.start())
        elif name in opened:
            yield opened.pop(name), tag.end()


def _quotations(text: str) -> Iterator[Span]:
    """Quoted speech in the first person. A title is none, nor is a message that is in quotes as a whole."""
    for match in _QUOTED.finditer(text):
        is_title = all(word[0].isupper() for word in re.findall(r"(?<![\w'])[^\W\d]{4,}", match[0]))
        is_whole = len(match[0]) == len(text.strip())
        if FIRST_PERSON.search(match[0]) and not (
            is_whole or (is_title and not match[0][1:].startswith(("I'", "I am")))
        ):
            yield match.span()


def _introduced(text: str) -> Iterator[Span]:
    """What follows "Translate this:" or "She texted:". Begun on the same line, it ends with its paragraph."""
    yield from (match.span() for match in _ASKS_TO_SAY.finditer(text))
    position = 0
    while match := _INTRODUCES.search(text, position):
        start = position = match.end()
        has_colon = match[0].endswith(":")
        if not has_colon and not re.search(r"(?i)\b(this|these|following|below)\b", match[0]):
            continue
        is_inline = bool(text[start : start + 3].strip(" ")[:1].strip())
        end = blank if is_inline and (blank := text.find("\n\n", start)) >= 0 else len(text)
        if not text[start : start + 3].strip() and text[start + 3 : start + 8].isspace():
            continue  # what it introduces was in quotes, and is blank already
        position = resumed.start() if (resumed := _RESUMES.search(text, start + 3, end)) else end
        yield start, position


def _others_lines(text: str) -> Iterator[Span]:
    """The lines of a pasted chat: "Priya: I work at Siemens"."""
    lines = [m for m in _SPEAKER.finditer(text) if HEADINGS.isdisjoint(m[2].lower().replace(".", "").split())]
    for line in lines:
        is_all = len(line[0]) == len(text.strip())
        if line[1] or (FIRST_PERSON.search(line[0]) and not is_all):
            yield line.span()
