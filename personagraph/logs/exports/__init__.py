"""The export formats of well-known services, one module for each."""

from personagraph.logs.exports.amazon import AMAZON_ORDERS
from personagraph.logs.exports.chatgpt import CHATGPT
from personagraph.logs.exports.claude import CLAUDE
from personagraph.logs.exports.goodreads import GOODREADS
from personagraph.logs.exports.google import CHROME, TAKEOUT
from personagraph.logs.exports.imdb import IMDB
from personagraph.logs.exports.letterboxd import LETTERBOXD
from personagraph.logs.exports.netflix import NETFLIX, NETFLIX_HISTORY, NETFLIX_RATINGS
from personagraph.logs.exports.openai import OPENAI_MESSAGES
from personagraph.logs.exports.segment import SEGMENT
from personagraph.logs.exports.spotify import SPOTIFY

# A file gets the first format that matches its columns.
FORMATS = (
    *(CHATGPT, CLAUDE, OPENAI_MESSAGES),
    *(TAKEOUT, CHROME, SEGMENT),
    *(NETFLIX, NETFLIX_RATINGS, NETFLIX_HISTORY),
    *(SPOTIFY, GOODREADS, LETTERBOXD, IMDB, AMAZON_ORDERS),
)
