"""The models that ship for questions. `python -m training.queries` trains them."""

from personagraph.models.questions.answers import AnswerSpan, find_answer
from personagraph.models.questions.follow_ups import follow_up_score
from personagraph.models.questions.needs import needs_vector
from personagraph.models.questions.parser import Question, parse_question
