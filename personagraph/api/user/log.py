"""A user's calls that write, list and erase events."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from personagraph.api import arguments
from personagraph.api.arguments import Messages, TimeLike
from personagraph.api.user.handle import Handle
from personagraph.logs import read_messages
from personagraph.queries.filters import Filters, parse_filters
from personagraph.records import Event, Polarity, Records
from personagraph.runtime import corrections, forgetting
from personagraph.runtime.graphs.reading import read_page


class LogCalls(Handle):
    def add(self, text: str | None = None, **fields: Any) -> Event:
        """Add one event.

        Args:
            text: What the user wrote.
            **fields: Any other fields of an `Event`. By default the time is now, and the id is new.

        Returns:
            The event as it was stored.

        Raises:
            InputError: A field is invalid, or the event has no text, title or item.

        Example:
            >>> ana.add(item="f03", value=4, scale=(1, 5)).kind
            'rating'
        """
        return self._services.add_event(self.id, arguments.event_fields(self.id, text, fields))

    def add_messages(
        self,
        messages: Messages,
        *,
        session: str | int | None = None,
        time: TimeLike | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Records[Event]:
        """Add the new turns of a conversation, in order and in one transaction.

        A message with an `id` is stored once, however often it is sent. One without is always new.

        Args:
            messages: Dicts or objects as OpenAI (chat or Responses), Anthropic or LangChain hold them.
                System prompts, thinking and images are left out. A tool's result gets the role "tool".
            session: The conversation's id.
            time: When they were written. By default, now.
            metadata: Kept with each of them.

        Returns:
            The events, as they are stored.

        Raises:
            InputError: A message cannot be read, or its id is taken in another session. None was added.

        Example:
            >>> turns = [{"role": "user", "content": "I love tea."}, {"role": "assistant", "content": "OK"}]
            >>> [event.role for event in ana.add_messages(turns, session="s1")]
            ['user', 'assistant']
        """
        shared = {"session": session, "time": time, "metadata": metadata}
        return Records(Event, self._services.add_messages(self.id, read_messages(messages), **shared))

    async def aadd_messages(self, messages: Messages, **options: Any) -> Records[Event]:
        """Run `add_messages` on a thread, so that the event loop goes on. It takes the same arguments."""
        return await asyncio.to_thread(self.add_messages, messages, **options)

    def correct(self, target: str, polarity: Polarity | None) -> Event:
        """Set or remove a preference. The correction outranks anything inferred from the logs.

        Args:
            target: What the preference is about.
            polarity: "like", "dislike", or None to remove the preference.

        Returns:
            The event that records the correction.

        Raises:
            InputError: What is to be removed is a fact, which `retract` ends.

        Example:
            >>> _ = ana.correct("olives", "like")
            >>> [p.polarity for p in ana.preferences() if p.target == "olives"]
            ['like']
        """
        label = None if polarity is None else arguments.choice("polarity", polarity, Polarity)
        return corrections.correct(self._services, self.id, target, label)

    def retract(self, id: str) -> Event:
        """End one fact or preference. The messages behind it stay, and a later one can state it anew.

        Args:
            id: The `id` of a `Fact` or `Preference` that holds.

        Returns:
            The event that records the correction.

        Raises:
            InputError: Nothing that holds has this id.

        Example:
            >>> _ = ana.retract(ana.facts(relation="works_as")[0].id)
            >>> len(ana.facts(relation="works_as"))
            0
        """
        return corrections.retract(self._services, self.id, arguments.text("id", id))

    def set_fact(self, relation: str, value: str, subject: str = "user") -> Event:
        """State a fact. If its relation has one value at a time, it replaces what was read earlier.

        Args:
            relation: A built-in relation such as "works_at" or "has_sister", or one of `Settings.relations`.
            value: The fact's value.
            subject: Whom it is about: "user", a name, or a role such as "brother".

        Returns:
            The event that records the correction.

        Raises:
            InputError: The relation is unknown, a part is empty, or several people have the role.

        Example:
            >>> _ = ana.set_fact("lives_in", "Braga", subject="brother")
            >>> [(fact.subject, fact.relation) for fact in ana.facts(value="Braga")]
            [('Tomas', 'lives_in')]
        """
        parts = (
            arguments.phrase("relation", relation),
            arguments.phrase("value", value),
            arguments.phrase("subject", subject),
        )
        return corrections.set_fact(self._services, self.id, *parts)

    def events(
        self, *, filters: Filters | None = None, limit: int | None = None, offset: int = 0
    ) -> Records[Event]:
        """Return the user's events, in time order. No graph or model is loaded.

        Args:
            filters: As for `search`.
            limit: The most events to return.
            offset: How many of those that meet the filters to skip first.

        Example:
            >>> [event.id for event in ana.events(limit=2, offset=1)]
            ['ana-2', 'ana-3']
        """
        start = arguments.whole_number("offset", offset)
        count = None if limit is None else arguments.whole_number("limit", limit)
        return Records(
            Event, read_page(self._services.store, self.id, parse_filters(filters, Event), start, count)
        )

    def forget(
        self,
        *,
        event: str | Event | Iterable[str | Event] | None = None,
        about: str | None = None,
        before: TimeLike | None = None,
        session: str | int | None = None,
        dry_run: bool = False,
    ) -> Records[Event]:
        """Erase the events that meet every condition given, and all derived from them. This is final.

        Args:
            event: An event or its id, or several.
            about: Words that the events name, in any inflection.
            before: A time that the events are earlier than.
            session: The conversation that they belong to.
            dry_run: Only return the events.

        Returns:
            The events that were, or would be, erased.

        Raises:
            InputError: No condition was given.
            StoreError: Another connection kept the file from being scrubbed. The next forget finishes it.

        Example:
            >>> [event.id for event in ana.forget(about="astronomy", dry_run=True)]
            ['ana-24']
        """
        selection = arguments.selection(event, about, before, session)
        return Records(Event, forgetting.forget_events(self._services, [self.id], selection, dry_run))
