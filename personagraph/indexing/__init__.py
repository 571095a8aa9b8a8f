"""The write path: validating a log, analysing its events, committing them, rebuilding and forgetting."""
