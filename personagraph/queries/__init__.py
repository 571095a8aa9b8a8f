"""Query understanding: turning a question into a `QueryPlan` for retrieval."""

from personagraph.queries.plan import Mode, QueryPlan, plan_query
