"""A user's calls that show what is known of them."""

from personagraph.api import arguments
from personagraph.api.arguments import TimeLike
from personagraph.api.user.handle import Handle
from personagraph.graph.lookup import entity_details, find_facts
from personagraph.graph.profile import write_profile
from personagraph.records import Community, Entity, EntityDetails, Fact, Preference, Profile, Records
from personagraph.runtime.graphs import Parts


class KnowledgeCalls(Handle):
    def entities(self) -> Records[Entity]:
        """Return the named things, concepts, items and categories, the most mentioned first."""
        return Records(Entity, self._services.graphs.load(self.id, Parts.KNOWLEDGE).entity_records)

    def about(self, name: str) -> EntityDetails:
        """Return one entity, with the facts to and from it, the preferences about it, and its events.

        Args:
            name: Any of the entity's names, or a role such as "brother".

        Raises:
            InputError: Nothing is known by this name, or several people have the role.

        Example:
            >>> ana.about("my brother").entity.name
            'Tomas'
        """
        return entity_details(
            self._services.graphs.load(self.id, Parts.KNOWLEDGE), arguments.phrase("name", name)
        )

    def facts(
        self,
        as_of: TimeLike | None = None,
        history: bool = False,
        *,
        subject: str | None = None,
        relation: str | None = None,
        value: str | None = None,
        topic: str | None = None,
    ) -> Records[Fact]:
        """Return the facts about the user and the people around them.

        Args:
            as_of: Use only the events up to this time.
            history: Include the facts that have ended.
            subject: Only those about "user", a name, or a role such as "brother".
            relation: Only those of one relation, such as "lives_in". "has_person" is any role.
            value: Only those whose value is this, or has it as whole words.
            topic: Only those of a topic, or of a group of topics such as "health".

        Raises:
            InputError: There is no such topic.

        Example:
            >>> [fact.value for fact in ana.facts(as_of="2025-02-01", relation="lives_in")]
            ['Leeds']
        """
        pattern = arguments.fact_pattern(subject, relation, value, topic)
        graph = self._services.graphs.load(self.id, Parts.MEMORIES, arguments.as_of_time(as_of))
        return Records(Fact, find_facts(graph, pattern, history))

    def preferences(self, as_of: TimeLike | None = None, history: bool = False) -> Records[Preference]:
        """Return the user's likes, dislikes and constraints, the strongest first.

        Args:
            as_of: Use only the events up to this time.
            history: Include the preferences that have ended.

        Example:
            >>> [p.target for p in ana.preferences() if p.constraint]
            ['peanuts', 'vegetarian']
        """
        graph = self._services.graphs.load(self.id, Parts.MEMORIES, arguments.as_of_time(as_of))
        return Records(Preference, graph.preference_state.select(history))

    def communities(self, level: int = 0) -> Records[Community]:
        """Return the themes of the user's history, the largest first. Small talk is one, and comes last.

        Args:
            level: 0 for the broadest themes, or 1 for the narrower ones within them.
        """
        return self._queries().communities(arguments.whole_number("level", level))

    def profile(self) -> Profile:
        """Return notes on the user, from confident memories only. Brackets in them cite events by id."""
        return write_profile(
            self.id, self._services.graphs.load_reclustered(self.id), self._services.hidden_topics
        )
