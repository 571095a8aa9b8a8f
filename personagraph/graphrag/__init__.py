"""From a query plan to an answer, in three stages: retrieval, context and generation."""
