"""A deep query gets its answer or a refusal, and never a crash or a hang."""

import resource

import pytest

pytestmark = pytest.mark.unsanitized("sanitizers need more memory than it allows")


def nest(template, depth, inner):
    for level in range(depth):
        inner = template.format(inner, level=level)
    return inner


def common_tables(depth, template):
    tables = "".join(f", c{i + 1} AS ({template.format(f'c{i}')})" for i in range(depth))
    return f"WITH c0 AS (SELECT n FROM t){tables} SELECT max(n) FROM c{depth}"


def expression(template):
    return lambda depth: f"SELECT {nest(template, depth, 'n')} FROM t"


def query(template):
    return lambda depth: nest(template, depth, "SELECT n FROM t")


# Each gives a query of some depth whose answer is 1, and a depth at which it must work.
SHAPES = {
    "parentheses": (expression("({})"), 100),
    "sum": (expression("{} + 0"), 200),
    "calls": (expression("abs({})"), 100),
    "if": (expression("if(n = 0, 0, {})"), 100),
    "case": (expression("CASE {} WHEN 0 THEN 0 WHEN 1 THEN 1 END"), 5),
    "between": (expression("if({} BETWEEN 1 AND 2, 1, 0)"), 5),
    "arrays": (expression("array({})[0]"), 50),
    "derived_tables": (query("SELECT n * 1 AS n FROM ({}) s WHERE n > 0"), 50),
    "squares": (query("SELECT n * n AS n FROM ({}) s WHERE n > 0"), 10),
    "in": (query("SELECT n FROM t WHERE n IN ({})"), 10),
    "scalar": (query("SELECT ({}) FROM t"), 10),
    "intersect": (query("{} INTERSECT SELECT n FROM t"), 50),
    "joins": (
        lambda depth: nest("{} JOIN t t{level} ON t{level}.n = t.n", depth, "SELECT t.n FROM t"),
        20,
    ),
    "left_joins": (
        lambda depth: nest(
            "{} LEFT JOIN t t{level} ON t{level}.n = t.n", depth, "SELECT t.n FROM t"
        ),
        50,
    ),
    "common_tables": (lambda depth: common_tables(depth, "SELECT n FROM {}"), 100),
    "doubling": (
        lambda depth: common_tables(depth, "SELECT n FROM {0} UNION ALL SELECT n FROM {0}"),
        5,
    ),
}


def limit_resources():
    """So that a query that runs away fails its test quickly, and harms no other."""
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


@pytest.mark.parametrize("depth", ["usual", 120, 480, 3000])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_deep_query_is_answered_or_refused(skep, shape, depth):
    make, usual = SHAPES[shape]
    sql = "CREATE TABLE t AS SELECT 1 AS n;" + make(usual if depth == "usual" else depth)
    result = skep.run("-S", "--hiveconf", "skep.threads=2", input=sql, prepare=limit_resources)
    if depth == "usual" or result.returncode == 0:
        assert (result.returncode, result.stdout) == (0, "1\n"), result.stderr
    else:
        assert result.returncode == 1, result.stderr
        assert any(words in result.stderr for words in ("deep", "too large", "more than"))


@pytest.mark.parametrize(
    "body", ["{0}(x) + 0", "{0}({0}(x))", "{0}(1) * {0}(1)", nest("abs({})", 300, "{0}(x)")]
)
def test_macros_that_call_macros_are_refused_before_they_run_away(skep, body):
    macros = "".join(
        f"CREATE TEMPORARY MACRO m{i + 1}(x INT) {body.format(f'm{i}')};" for i in range(600)
    )
    sql = "CREATE TEMPORARY MACRO m0(x INT) x * x;" + macros
    result = skep.run("-S", input=sql, prepare=limit_resources)
    assert result.returncode == 1, result.stderr
    assert any(words in result.stderr for words in ("deep", "too large"))
