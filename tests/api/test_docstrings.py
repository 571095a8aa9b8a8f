import doctest
import inspect
import shutil

import pytest

import personagraph
from personagraph import PersonaGraph, Session, User

CALLS = {
    f"{owner.__name__}.{name}": call
    for owner in (PersonaGraph, User, Session)
    for name, call in inspect.getmembers(owner)
    if not name.startswith("_")
} | {name: getattr(personagraph, name) for name in personagraph.__all__}


def test_everything_public_has_a_docstring_of_its_own():
    generated = [name for name, call in CALLS.items() if (call.__doc__ or "").startswith(f"{name}(")]
    assert [name for name, call in CALLS.items() if not call.__doc__] + generated == []


@pytest.mark.real_models
@pytest.mark.parametrize("name", [name for name, call in CALLS.items() if ">>>" in (call.__doc__ or "")])
def test_an_example_gives_what_it_shows(name, open_graph, sample_store, tmp_path):
    graph = open_graph(shutil.copy(sample_store, tmp_path))
    names = {**CALLS, "graph": graph, "ana": graph.user("ana")}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(CALLS[name]), names, name, None, None)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
