"""The exports of well-known services."""

from personagraph.logs.exports import activity, chats, media, shelves

FORMATS = (
    chats.CHATGPT,
    chats.CLAUDE,
    chats.OPENAI_MESSAGES,
    activity.TAKEOUT,
    activity.CHROME,
    activity.SEGMENT,
    media.SPOTIFY,
    media.NETFLIX,
    shelves.GOODREADS,
    shelves.LETTERBOXD,
    shelves.IMDB,
    shelves.AMAZON_ORDERS,
)
