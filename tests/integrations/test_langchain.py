import asyncio
import sys
from importlib import import_module

import pytest

from personagraph import PersonaGraphError

MODULE = "personagraph.integrations.langchain"


@pytest.fixture
def retriever(ana, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    return lambda **options: import_module(MODULE).PersonaGraphRetriever(user=ana, **options)


@pytest.mark.full
def test_it_gives_the_users_own_hits(ana, retriever):
    question = "Where does my brother work?"
    documents = retriever(k=3).invoke(question)
    assert [(d.id, d.page_content, d.metadata["why"]) for d in documents] == [
        (hit.id, hit.text, hit.why) for hit in ana.search(question, 3)
    ]
    assert asyncio.run(retriever(k=3).ainvoke(question)) == documents
    assert retriever(source="documents").invoke("curry")[0].id == ana.search_documents("curry")[0].id


@pytest.mark.full
def test_a_chain_gets_the_context_with_its_constraints(ana, retriever):
    from langchain_core.prompts import PromptTemplate

    chain = {
        "known": retriever(source="context") | (lambda found: found[0].page_content)
    } | PromptTemplate.from_template("{known}")
    assert chain.invoke("What should I cook?").text == ana.context("What should I cook?").text


@pytest.mark.full
def test_filters_narrow_each_source(retriever):
    rated = retriever(filters={"kind": "rating"}).invoke("curry")
    assert {document.metadata["kind"] for document in rated} == {"rating"}
    assert [d.id for d in retriever(source="documents", filters={"id": "r02"}).invoke("curry")] == ["r02"]
    (context,) = retriever(source="context", filters={"session": "none such"}).invoke(
        "What is my dog called?"
    )
    assert "peanuts" in context.page_content
    assert "Biscuit" not in context.page_content


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, MODULE, raising=False)
    monkeypatch.setitem(sys.modules, "langchain_core.callbacks", None)
    with pytest.raises(PersonaGraphError, match=r"pip install '.\[langchain\]'"):
        import_module(MODULE)
