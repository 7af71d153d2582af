"""A sample of random queries on every layout, and checks that a wrong answer would be noticed."""

from differential import queries
from differential.queries.dice import Dice
from differential.queries.random_queries import draw_query
from differential.queries.trial import Trial, compare_rows


def test_a_sample_agrees_with_sqlite(tmp_path):
    assert [str(one) for one in queries.run(1, 200, tmp_path)] == []


def test_a_copy_that_lacks_a_row_is_caught_with_a_small_query(tmp_path):
    trial = Trial("1", tmp_path)
    text = tmp_path / "t12" / "000001_0"
    text.write_bytes(b"".join(text.read_bytes().splitlines(keepends=True)[1:]))
    script, difference = next(filter(None, (trial.check(*trial.draw(seed)) for seed in range(200))))
    assert difference.subject == "rows"
    assert script.startswith("USE text_copy; SELECT ") and " t12 " in script
    assert len(script) < 200


def test_rows_are_compared_as_a_bag_unless_they_are_ordered():
    assert compare_rows([(1,), (2,)], [(2,), (1,)], ordered=False) is None
    assert compare_rows([(1,), (2,)], [(2,), (1,)], ordered=True).subject == "order"
    assert compare_rows([(1,), (1,), (2,)], [(1,), (2,), (2,)], ordered=False).subject == "rows"
    assert compare_rows([(None,)], [(0,)], ordered=False).subject == "rows"


def test_a_seed_always_draws_the_same_query():
    assert draw_query(Dice(7)) == draw_query(Dice(7)) != draw_query(Dice(8))
