import networkx
import pytest

from exactrelu.checking import Coverage, Kind, Verdict, check, dependency_graph, statement_ids

REFUTED_AS_PRINTED = {"theorem-1", "theorem-2", "lemma-3", "proposition-2"}


@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("statement", statement_ids())
def test_script_gets_the_expected_verdicts(statement, thorough):
    result = check(statement, thorough=thorough)

    assert result.id == statement
    assert [(r.wording, r.verdict) for r in result.readings if not r.as_expected] == []
    assert result.verdict == ("refuted" if statement in REFUTED_AS_PRINTED else "verified")
    assert {r.verdict for r in result.readings if r.kind is Kind.CONTROL} == {Verdict.REFUTED}
    assert any(r.coverage is Coverage.INSTANCES for r in result.readings)
    assert all([result.title, result.idea, result.established, result.not_established])


def test_no_proof_is_circular_or_rests_on_an_unknown_statement():
    graph = dependency_graph()

    assert networkx.is_directed_acyclic_graph(graph)
    assert set(graph) == set(statement_ids())
