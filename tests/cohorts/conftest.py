from tests.recommend.cinema import cinema  # noqa: F401
