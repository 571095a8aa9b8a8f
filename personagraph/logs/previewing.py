"""What an import would do, with no store and no model."""

from collections import Counter

from personagraph.logs.checking import Checker
from personagraph.logs.options import Options
from personagraph.logs.sources import LogSource
from personagraph.logs.validation import to_event
from personagraph.records import Event, Preview, Records

SHOWN_EVENTS = 5


def preview(source: LogSource, options: Options) -> Preview:
    checker, users, first = Checker(options), Counter[str](), Records(Event)
    for _, _, event in checker.records(source, lambda row: to_event(row, options.user)):
        users[event.user] += 1
        first += [event] * (len(first) < SHOWN_EVENTS)
    return Preview(checker.notes, dict(users), first, checker.skipped, checker.problems)
