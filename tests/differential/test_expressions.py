"""A quick sample of what `make differential` does with expressions."""

from differential.accepted import Accepted, Difference
from differential.expressions.runs import UTC, Run
from differential.expressions.signatures import NAMES, TRIED_ELSEWHERE
from differential.expressions.skep_session import SkepSession

SEED = 20


def test_every_function_has_a_signature(tmp_path):
    with SkepSession(UTC, tmp_path) as skep:
        assert skep.functions() - NAMES - TRIED_ELSEWHERE == set()


def test_a_sample_of_calls_agrees_with_hive(tmp_path):
    run = Run(SEED, tmp_path)
    found = list(run.sample(1000))
    assert not found, "\n".join(map(str, found))
    assert run.tally["calls that Hive answered"] > 500


def test_a_difference_that_is_not_listed_is_reported_with_its_row_and_seed(tmp_path):
    accepted = Accepted()
    accepted.rules = [rule for rule in accepted.rules if "rounds a BIGINT" not in rule.reason]
    (found,) = Run(SEED, tmp_path, [UTC], accepted=accepted).pairs(["floor"])
    assert found.query.startswith(f"SELECT id, floor(only_bigint) FROM edges_{SEED} WHERE id = ")
    assert f"values: '{found.actual}'" in found.query
    assert float(found.expected) == float(found.actual)
    assert f"--seed {SEED}" in found.replay


def test_the_list_does_not_cover_a_plainly_wrong_value():
    wrong = Difference(
        "value", "+", "a + b", UTC, "double | int", "1.5 | 1", "double", "2.5", "2.6"
    )
    assert wrong not in Accepted()
