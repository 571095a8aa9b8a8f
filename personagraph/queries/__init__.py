"""A question in; a plan for retrieval out."""

from personagraph.queries.plan import Mode, QueryPlan, plan_query

__all__ = ["Mode", "QueryPlan", "plan_query"]
