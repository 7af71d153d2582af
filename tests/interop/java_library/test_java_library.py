"""The functions that stand on Java's library give what Hive 3.1.3's do, on generated arguments.

SKEP_SEED picks other calls, and SKEP_CALLS says how many of each kind.
"""

import base64
import json
import os
import subprocess
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from java_cases import GENERATORS
from real_hive import JVM_FLAGS, SOURCES, TOOLS, class_path

SEED = int(os.environ.get("SKEP_SEED", "1"))
CALLS = int(os.environ.get("SKEP_CALLS", "300"))
NESTED = {"split", "str_to_map", "sentences"}


def type_and_bytes(value):
    if isinstance(value, str | bytes):
        return ("binary", value) if isinstance(value, bytes) else ("string", value.encode())
    if isinstance(value, Decimal):
        return "decimal(38,10)", f"{value:f}".encode()
    kind = "double" if isinstance(value, float) else "int" if abs(value) < 2**31 else "bigint"
    return kind, json.dumps(value).encode()


def request(call):
    typed = map(type_and_bytes, call[1:])
    return "\t".join([call[0], *(f"{t}\t{base64.b64encode(data).decode()}" for t, data in typed)])


def query(number, call):
    typed = map(type_and_bytes, call[1:])
    arguments = ", ".join(f"CAST(string(unhex('{data.hex()}')) AS {t})" for t, data in typed)
    value = f"{call[0]}({arguments})"
    return f"SELECT {number}, {value if call[0] in NESTED else f'hex(string({value}))'};\n"


def comparable(call, data):
    return json.loads(data, object_pairs_hook=list) if call[0] in NESTED else data


@pytest.fixture(scope="module")
def hive_answers(tmp_path_factory):
    """For each generator, the calls that Hive answers, each with its answer."""
    classes = tmp_path_factory.mktemp("classes")
    path = f"{classes}:{class_path(SOURCES, 'hive3', 'HiveShell')}"
    options = {"cwd": classes, "env": {**os.environ, "CLASSPATH": path}, "check": True}
    source = Path(__file__).with_name("HiveFunctions.java")
    subprocess.run([TOOLS / "bin/javac", "-proc:none", "-nowarn", "-d", ".", source], **options)
    rng = Random(SEED)
    calls = [(generate, generate(rng)) for generate in GENERATORS for _ in range(CALLS)]
    locale = ["-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US"]
    replies = subprocess.run(
        [TOOLS / "bin/java", *JVM_FLAGS, *locale, f"-Dskep.home={classes}", "HiveFunctions"],
        input="".join(f"{request(call)}\n" for _, call in calls),
        capture_output=True,
        text=True,
        **options,
    ).stdout.splitlines()
    answers = {generate: [] for generate in GENERATORS}
    for (generate, call), reply in zip(calls, replies, strict=True):
        if reply != "error":
            data = base64.b64decode(reply.removeprefix("value "))
            answers[generate].append((call, None if reply == "null" else comparable(call, data)))
    return answers


@pytest.mark.parametrize("generate", GENERATORS, ids=lambda generate: generate.__name__)
def test_generated_calls(skep, hive_answers, generate):
    cases = hive_answers[generate]
    assert len(cases) > CALLS / 4, "Hive refuses most of the calls"
    skep.environment["TZ"] = "UTC"
    script = "".join(query(number, call) for number, (call, _) in enumerate(cases))
    result = skep.run("-S", "--force", input=script)
    printed = dict(line.split("\t") for line in result.stdout.split("\n")[:-1])
    wrong = []
    for number, (call, expected) in enumerate(cases):
        cell = printed.get(str(number))
        if cell is None or cell == "NULL":
            actual = "an error" if cell is None else None
        else:
            actual = comparable(call, cell if call[0] in NESTED else bytes.fromhex(cell))
        if actual != expected:
            wrong.append(f"{call!r}: Hive {expected!r}, Skep {actual!r}")
    report = "\n".join(sorted(wrong, key=len)[:25])
    assert not wrong, f"{len(wrong)} of {len(cases)} differ with SKEP_SEED={SEED}:\n{report}"
