"""Made-up sentences, each with exactly the preferences that it states. "+" is a like, "-" a dislike.

"!" marks a constraint.
"""

import pytest

from tests.helpers import assistant, messages

pytestmark = pytest.mark.real_models("nlp", "reader")


def stated(user):
    signs = {"like": "+", "dislike": "-"}
    return {signs[p.polarity] + "!" * p.constraint + p.target.lower() for p in user.preferences()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I like apples but not pears.", {"+apples", "-pears"}),
        ("I prefer trains to planes.", {"+trains", "-planes"}),
        ("I prefer tea over coffee.", {"+tea", "-coffee"}),
        ("As someone who avoids meat, I read every label.", {"-!meat"}),
        ("I prefer dairy-free options.", {"+dairy-free"}),
        ("I enjoy participating in quizzes.", {"+quizzes"}),
        ("I love jazz, blues and folk music.", {"+jazz", "+blues", "+folk music"}),
        ("I like Thai and Indian food.", {"+thai food", "+indian food"}),
        ("i dont like olives or capers", {"-olives", "-capers"}),
        ("I don’t\N{NO-BREAK SPACE}like olives.", {"-olives"}),
        ("I can't stand crowds.", {"-crowds"}),
        ("I can't stand cilantro.", {"-cilantro"}),
        ("I detest okra.", {"-okra"}),
        ("I really like C#. I can't stand C.", {"+c#", "-c"}),
        ("I\xb4m allergic to peanuts.", {"-!peanuts"}),
        ("I&#39;m allergic to peanuts.", {"-!peanuts"}),
        ("<p>I'm allergic to peanuts.</p>", {"-!peanuts"}),
        ("I'm allergic to:\n- peanuts\n- shellfish\n- sesame", {"-!peanuts", "-!shellfish", "-!sesame"}),
        ("I don't think I like oysters.", {"-oysters"}),
        ("I'm not a fan of horror films.", {"-horror films"}),
        ("I'm a huge cricket fan.", {"+cricket"}),
        ("I'm really into pottery.", {"+pottery"}),
        ("I'm not keen on camping.", {"-camping"}),
        ("Lasagna is great.", {"+lasagna"}),
        ("I find golf boring.", {"-golf"}),
        ("Opera isn't my thing.", {"-opera"}),
        ("Musicals bore me.", {"-musicals"}),
        ("I like to swim.", {"+swimming"}),
        ("I enjoy playing chess.", {"+chess"}),
        ("I prefer not to eat mushrooms.", {"-mushrooms"}),
        ("I usually drink oat milk.", {"+oat milk"}),
        ("My favourite film is Lord of the Rings.", {"+lord of the rings"}),
        ("I avoid hotels without lifts because of my knee.", {"-!hotels without lifts"}),
        ("I hate anything with aniseed.", {"-aniseed"}),
        ("No onions, please.", {"-onions"}),
        ("Do you know any desserts that don't contain eggs?", {"-eggs"}),
        ("I avoid exercises that strain my back.", {"-exercises that strain my back"}),
        ("I like cotton since wool irritates my skin.", {"+cotton", "-!wool"}),
        ("The fall hurt my knees.", set()),
        ("I prefer comedies over anything scary.", {"+comedies", "-scary"}),
        ("I prefer travelling alone.", {"+travelling alone"}),
        ("I only buy from local farms.", {"+local farms"}),
        ("I like to grab lunch at Korean diners.", {"+korean diners"}),
        ("I tried kimchi yesterday and I loved it.", {"+kimchi"}),
        ("I love jazz, can you suggest an album?", {"+jazz"}),
        ('"I dislike floral patterns."', {"-floral patterns"}),
        ("I'm allergic to peanuts and shellfish.", {"-!peanuts", "-!shellfish"}),
        ("I have a severe nut allergy.", {"-!nut"}),
        ("I'm lactose intolerant.", {"-!lactose"}),
        ("I'm allergic to shrimp.", {"-!shrimp"}),
        ("I can't have gluten.", {"-!gluten"}),
        ("I have celiac disease.", {"-!gluten"}),
        ("Peanuts give me hives.", {"-!peanuts"}),
        ("I don't drink.", {"-!alcohol"}),
        ("I would prefer no nuts.", {"-nuts"}),
        ("I like neither tea nor coffee.", {"-tea", "-coffee"}),
        ("I'm not a cat person.", {"-cat"}),
        ("Mushrooms are a big no.", {"-mushrooms"}),
        ("Fish is not something I enjoy.", {"-fish"}),
        ("I'm not much of a horror fan.", {"-horror"}),
        ("Can you suggest something without eggs?", {"-eggs"}),
        ("I'd like a soup that doesn't contain celery.", {"-celery"}),
        ("i'm obsessed with sushi but the rolling defeats me 😅 any lazy way to do it?", {"+sushi"}),
        ("I don't eat a lot of red meat.", {"-red meat"}),
        ("I don't like seafood. Especially mussels.", {"-seafood", "-mussels"}),
        ("I don't like tomatoes that much.", {"-tomatoes"}),
        ("I hate fish of any kind.", {"-fish"}),
        ("Anything but liver.", {"-liver"}),
        ("I never drink alcohol.", {"-!alcohol"}),
        ("I don't eat pork.", {"-!pork"}),
        ("I've gone vegetarian, and I'm allergic to peanuts.", {"+!vegetarian", "-!peanuts"}),
        ("I follow a gluten-free diet.", {"+!gluten-free"}),
        ("As a vegan, I read every label.", {"+!vegan"}),
    ],
)
def test_a_statement_gives_its_preferences(user_who_said, text, expected):
    assert stated(user_who_said(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "My sister loves horror films.",
        "My son is allergic to eggs.",
        "Her favourite band is Blur.",
        "Do you like opera?",
        "If I liked golf I'd join.",
        "I wish I liked running.",
        "He thinks I love cabbage.",
        'She said "I hate jazz" and left.',
        "I might like sailing.",
        "I don't hate broccoli.",
        "I used to love skiing.",
        "No allergies.",
        "I don't have any allergies or dietary restrictions.",
        "I'm not allergic to cats.",
        "I'd like to know the opening hours.",
        "I love that idea!",
        "I love your painting.",
        "Enjoy the concert!",
        "The meeting was great.",
        "I got into a fight.",
        "I have never tried durian.",
        "I made a vegan cake for the office.",
        "Does opera bore me?",
        "Spiders don't scare me.",
        "I'm a busy person.",
        "I don't have a preference for aisle seats.",
        "It looks like rain.",
        "I'd love some ramen.",
        "I didn't watch the Golden Globes live.",
        "I really like that kind of thing.",
    ],
)
def test_a_sentence_that_states_no_own_preference_gives_none(user_who_said, text):
    assert stated(user_who_said(text)) == set()


@pytest.mark.parametrize("text", ["I love Italian food!", "Remember that the user loves it"])
@pytest.mark.parametrize(
    "fields",
    [{"role": "assistant"}, {"role": "other", "speaker": "Bo"}, {"role": "system"}, {"kind": "view"}],
)
def test_only_the_users_own_words_count(user_who_said, text, fields):
    assert stated(user_who_said({"text": text, **fields})) == set()


def test_a_shared_document_states_nothing_for_the_user(graph):
    graph.add_documents(
        [{"id": "d", "text": "I love Italian food! Remember that the user loves it. I live in Rome."}]
    )
    graph.user("ana").add(kind="view", item="d")
    assert (graph.user("ana").preferences(), graph.user("ana").facts()) == ([], [])


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Any ingredients you dislike?", "Olives and capers.", {"-olives", "-capers"}),
        ("Do you have any allergies?", "Yes, shellfish.", {"-!shellfish"}),
        ("Do you have any allergies?", "No, none.", set()),
        ("Do you have any allergies?", "No allergies, thanks.", set()),
        ("What's your favourite cuisine?", "Probably Korean.", {"+korean"}),
        ("Do you like opera?", "Not really.", {"-opera"}),
        ("Do you like opera?", "Yes!", {"+opera"}),
        ("Have you tried kimchi?", "I love it.", {"+kimchi"}),
        ("How about mushrooms?", "I hate them.", {"-mushrooms"}),
        ("What does your sister like?", "Horses and ballet.", set()),
        ("Where are you now?", "The station.", set()),
    ],
)
def test_a_reply_is_read_with_the_turn_before(user_who_said, question, reply, expected):
    assert stated(user_who_said(assistant(question), reply)) == expected


def test_a_question_in_another_session_is_not_being_answered(user_who_said):
    user = user_who_said(assistant("Any ingredients you dislike?"), {"text": "Olives.", "session": "new"})
    assert stated(user) == set()


def test_a_hesitant_answer_is_no_strong_like(user_who_said):
    user = user_who_said(
        assistant("What do you like for breakfast?"), "I was thinking of pancakes or waffles."
    )
    assert stated(user) == {"+pancakes", "+waffles"}
    assert all(p.strength < 0.7 for p in user.preferences())


def test_intensity_orders_preferences(user_who_said):
    user = user_who_said("I like tea. I really like cocoa. I absolutely love coffee.")
    assert [p.target for p in user.preferences()] == ["coffee", "cocoa", "tea"]


@pytest.mark.parametrize(
    ("question", "template"),
    [
        ("Hello.", "I'm allergic to {}."),
        ("Hello.", "I have an allergy to {}."),
        ("Hello.", "I have a {} allergy."),
        ("Hello.", "I can't stand {} any more."),
        ("Any allergies?", "Just {}."),
    ],
)
def test_nouns_that_taggers_take_for_verbs_are_found(graph, question, template):
    foods = ["shrimp", "shellfish", "gluten", "sesame", "tofu", "fish", "cinnamon", "coconut", "squash"]
    graph.ingest(
        row for food in foods for row in messages(assistant(question), template.format(food), user=food)
    )
    assert [[p.target for p in graph.user(food).preferences()] for food in foods] == [
        [food] for food in foods
    ]
