from datetime import UTC, datetime

from personagraph.logs import Checker, Options, to_event


def checked(source, **options):
    checker = Checker(Options(**options))
    return [
        event for *_, event in checker.records(source, lambda row: to_event(row, options.get("user")))
    ], checker


def read(source, **options):
    return checked(source, **options)[0]


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
