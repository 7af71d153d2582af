"""The manual's examples run, and its links and paths lead somewhere."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ORDERS = "CREATE TABLE orders (region STRING, total INT, amount DECIMAL(9,2));"
# What a page's examples take for granted.
SET_UP = {
    "directories.md": ORDERS,
    "scripts-and-macros.md": ORDERS + "CREATE TABLE clicks (user_id BIGINT, at TIMESTAMP);",
    "transactions.md": "CREATE TABLE changes (id INT, op STRING, tier STRING, region STRING);",
}


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def pages_with(language):
    pages = [page for page in PAGES if examples(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("sql")
def test_the_statements_of_a_page_run_in_order(skep, page):
    (skep.directory / "tools").mkdir()
    skep.write("tools/sessions.py", "import sys; sys.stdin.read()")
    script = SET_UP.get(page.name, "") + "".join(examples(page, "sql"))
    skep.sql(script.replace("'/data/", f"'{skep.directory}/data/"))


def transcript(page):
    """Each block of shell commands, with the block of text right after it, or else ""."""
    block = r"```{}\n((?:(?!```).*\n)*)```\n"
    return re.findall(rf"{block.format('sh')}(?:\n{block.format('text')})?", page.read_text())


def run_on_terminal(skep, commands):
    """What a reader who pastes the commands sees. They must succeed."""
    environment = {**skep.environment, "LC_ALL": "C"}
    environment["PATH"] = f"{skep.directory / 'build'}:{environment['PATH']}"
    del environment["SKEP_WAREHOUSE"]
    screen, terminal = os.openpty()
    with subprocess.Popen(
        ["bash", "-ec", commands],
        cwd=skep.directory,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
    ) as shell:
        os.close(terminal)
        printed = b""
        # Reading fails with EIO once the last writer has closed the terminal.
        with open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
            while chunk := output.read(4096):
                printed += chunk
    assert shell.returncode == 0, printed.decode()
    return printed.decode()


def comparable(output):
    """Leaves out trailing spaces, and the sizes of files, which vary with the ORC writer."""
    return [re.sub(r"bytes: \d+", "bytes: N", line).rstrip() for line in output.splitlines()]


def check_transcript(skep, steps):
    assert any(shown for _, shown in steps)
    (skep.directory / "build").mkdir()
    (skep.directory / "build/skep").symlink_to(skep.program)
    for commands, shown in steps:
        assert comparable(run_on_terminal(skep, commands)) == comparable(shown), commands


def test_the_tutorial_prints_what_it_shows(skep):
    check_transcript(skep, transcript(ROOT / "docs/tutorial.md"))


def test_the_readmes_example_prints_what_it_shows(skep):
    steps = transcript(ROOT / "README.md")
    check_transcript(skep, [step for step in steps if step[0].startswith("build/skep")])


def test_the_command_line_page_has_every_synopsis(skep):
    usage = skep.run("--help").stdout.split("\n\n")[0].removeprefix("Usage:")
    synopses = [line.strip().split("  ")[0] for line in usage.splitlines()]
    assert len(synopses) > 1
    page = (ROOT / "docs/command-line.md").read_text().replace("\\|", "|")
    assert [synopsis for synopsis in synopses if f"`{synopsis}`" not in page] == []


@pytest.mark.unsanitized("the Python package is not built with sanitizers")
def test_the_python_example_runs(skep):
    (script,) = examples(ROOT / "docs/python.md", "python")
    environment = {**skep.environment, "PYTHONPATH": str(skep.program.parent / "python")}
    subprocess.run([sys.executable, "-c", script], cwd=skep.directory, env=environment, check=True)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*PAGES, ROOT / "CONTRIBUTING.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_files_that_pages_name_exist():
    pages = [*PAGES, ROOT / "CONTRIBUTING.md"]
    named = re.findall(r"`((?:src|tests|include)/[\w/.]+)`", "".join(map(Path.read_text, pages)))
    assert len(named) > 20
    assert [path for path in named if not (ROOT / path).exists()] == []
