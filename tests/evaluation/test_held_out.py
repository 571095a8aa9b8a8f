"""Made-up files in the formats of MovieLens, the News Category Dataset and Amazon reviews."""

import json

from personagraph import PersonaGraph
from personagraph.evaluation import evaluate


def write_lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_movielens_holds_out_each_users_latest_ratings(tmp_path):
    films = "".join(f"{n},Film {n},{'Drama' if n % 2 else 'Comedy'}\n" for n in range(30))
    (tmp_path / "movies.csv").write_text(f"movieId,title,genres\n{films}")
    ratings = "".join(f"{user},{(user + n) % 12},5,{n}\n" for user in range(12) for n in range(5))
    (tmp_path / "ratings.csv").write_text(f"userId,movieId,rating,timestamp\n{ratings}")
    report = evaluate("movielens", tmp_path, store=tmp_path / "films.db")
    scores = {row: figures["nDCG@10, recommend"].value for row, figures in report.figures.items()}
    assert scores["crowd only"] == 1 > scores["own history only"]
    assert len(scores) == 4
    with PersonaGraph(tmp_path / "films.db") as graph:
        assert [event.item for event in graph.user(0).events()] == ["0", "1", "2", "3"]


def test_news_predicts_an_authors_latest_article(tmp_path):
    articles = [
        {
            "authors": author,
            "category": section,
            "headline": f"{headline} {n}",
            "short_description": "",
            "date": f"2020-01-0{n}",
        }
        for author, section, headline in (
            ("A", "SPORTS", "Cup final"),
            ("B", "TASTE", "Cake"),
            ("", "X", "None"),
        )
        for n in range(1, 6)
    ]
    report = evaluate("news", write_lines(tmp_path / "news.json", articles))
    assert report.title.endswith("2 questions")
    assert report.figures["personagraph"]["accuracy"].value == 1


def test_reviews_drop_a_repeated_text(tmp_path):
    reviews = [
        {
            "reviewerID": "A",
            "asin": f"B{n}",
            "overall": 5,
            "reviewText": f"Great {min(n, 4)}",
            "unixReviewTime": n,
        }
        for n in range(10)
    ]
    report = evaluate("reviews", write_lines(tmp_path / "reviews.json", reviews))
    assert report.title.endswith("1 questions")
    assert report.figures["personagraph"]["MAE"].value < 0.5
