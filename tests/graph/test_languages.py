import pytest

from tests.helpers import office_talk

TEXTS = {
    "我昨天去了北京的图书馆。": "图书馆",
    "私は毎朝コーヒーを飲みます。": "コーヒー",
    "Die Straßenbahn fährt nach Köln.": "Straßenbahn",
    "🍣🎉": "🍣",
}


@pytest.mark.real_models
def test_any_script_is_stored_whole_and_found_by_its_own_words(user_who_said):
    user = user_who_said(*TEXTS, "今天天气很好。", "明日は雨です。", "🚗", *office_talk(20))
    assert [event.text for event in user.events()[:4]] == list(TEXTS)
    assert [user.search(word)[0].text for word in TEXTS.values()] == list(TEXTS)
    assert "27 events" in user.profile()


@pytest.mark.full
def test_german_is_clustered_with_its_own_models(user_who_said):
    garden = [
        "Die Tomaten im Garten sind reif.",
        "Ich gieße jeden Abend den Garten.",
        "Im Beet wachsen Gurken und Tomaten.",
    ]
    football = [
        "Der Verein hat das Spiel gewonnen.",
        "Im Stadion fiel ein spätes Tor.",
        "Der Trainer lobte den Verein nach dem Spiel.",
    ]
    turns = ({"text": text, "session": text} for text in (*garden, *football))
    user = user_who_said(
        *turns, nlp="de_core_news_sm", embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    communities = {community.events: community for community in user.communities()}
    assert communities["m0", "m1", "m2"].title == "Gardening"
    assert "Tomaten" in communities["m0", "m1", "m2"].summary
    assert "Verein" in communities["m3", "m4", "m5"].summary
