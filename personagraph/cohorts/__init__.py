"""Similar users, cohorts and their trends. Only aggregates leave this package."""
