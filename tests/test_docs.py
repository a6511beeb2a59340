"""Every example in the README, the manual and the docstrings is run, and must print what it says.

A ``pycon`` block is a doctest. In a ``console`` block each ``$ ludens`` line is run, and is
followed by what it prints on both streams. ``...`` matches anything, and one run of white space
matches any other. A page's examples share their names, and a scratch folder with ``examples/``. A
block such as ``csv title="game.csv"`` is saved there under that name.
"""

import doctest
import inspect
import io
import re
import shlex
import shutil
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import ludens
from ludens.cli import run
from ludens.verbs.declarations import declaration, entries_of
from scripts import reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
SOURCE = Path(ludens.__file__).parent
MODULES = sorted(
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in SOURCE.rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)
BLOCK = re.compile(r'(?ms)^(`{3,})(pycon|console|\w+ title="[\w.-]+")\n(.*?)^\1$')
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
MARKDOWN = MarkdownIt().enable("table")
# What reads as an example, in a block of any other kind. `play` waits for a person.
RUNNABLE = re.compile(r"^\s*(>>> |(\$ )?ludens (?!play )|(import|from) ludens\b)", re.MULTILINE)
EXCUSE = "<!-- Not run: "
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())


def check_doctest(test):
    report = io.StringIO()
    runner = doctest.DocTestRunner(optionflags=FLAGS, verbose=False)
    assert not runner.run(test, out=report.write, clear_globs=False).failed, report.getvalue()


def check_command(command, expected):
    program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
    assert program == "ludens", f"only ludens commands can be checked, not: {command}"
    assert arguments[:1] != ["serve"], "a server would listen for ever: show it in an sh block"
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        status = run(arguments)
    found = f"$ {command}\n{printed.getvalue()}"
    assert doctest.OutputChecker().check_output(expected, printed.getvalue(), FLAGS), found
    assert status == (2 if expected.startswith("Error:") else 0), found


def check_page(text, name):
    names = {}
    for block in BLOCK.finditer(text):
        if block[2] == "pycon":
            line = text.count("\n", 0, block.start(3))
            test = doctest.DocTestParser().get_doctest(block[3], names, name, name, line)
            check_doctest(test)
            names = test.globs
        elif block[2] == "console":
            for command, expected in COMMAND.findall(block[3]):
                check_command(command, expected)
        else:
            Path(block[2].split('"')[1]).write_text(block[3], encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_pages(page):
    check_page(page.read_text(encoding="utf-8"), page.name)


@pytest.mark.parametrize("module", MODULES)
def test_docstrings(module):
    for test in doctest.DocTestFinder().find(import_module(module)):
        check_doctest(test)


@pytest.mark.parametrize(
    "block",
    [
        "```pycon\n>>> 1 + 1\n3\n```\n",
        "```console\n$ ludens --version\nnashpy ...\n```\n",
        "```console\n$ ludens no-such-command\n...\n```\n",
    ],
)
def test_a_wrong_example_is_caught(block):
    with pytest.raises(AssertionError):
        check_page(block, "page")


def escaped_examples(text):
    """The lines at which examples start that are neither run nor excused by a comment above."""
    checked = {text.count("\n", 0, block.start()) for block in BLOCK.finditer(text)}
    tokens = MARKDOWN.parse(text)
    return [
        token.map[0] + 1
        for before, token in zip([None, *tokens], tokens, strict=False)
        if token.type in ("fence", "code_block")
        and token.map[0] not in checked
        and (token.info in ("python", "py", "pycon", "console") or RUNNABLE.search(token.content))
        and not (before and before.content.startswith(EXCUSE))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_no_example_escapes(page):
    lines = escaped_examples(page.read_text(encoding="utf-8"))
    assert not lines, f"make these pycon or console blocks, or put `{EXCUSE}WHY -->` above them"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("```python\nprint(1)\n```\n", [1]),
        ("Try\n\n```sh\nludens solve chicken\n```\n", [3]),
        ("- Item\n  ```console\n  $ ludens list\n  ```\n", [2]),
        ("    >>> 1 + 1\n", [1]),
        ("```sh\nmake test\n```\n", []),
        ("<!-- Not run: it needs a cluster. -->\n```sh\nludens sweep big.toml\n```\n", []),
    ],
)
def test_an_escape_is_caught(text, lines):
    assert escaped_examples(text) == lines


def test_quoted_code_is_in_the_source():
    page = ROOT / "docs" / "architecture.md"
    quotations = re.findall(
        r"(?s)quoted from (\S+)\. -->\n```python\n(.*?)```", page.read_text("utf-8")
    )
    assert quotations
    for file, code in quotations:
        assert " ".join(code.split()) in " ".join((ROOT / file).read_text("utf-8").split())


@cache
def parsed(page):
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def anchors(page):
    seen = Counter()
    for opening, heading in pairwise(parsed(page)):
        if opening.type == "heading_open":
            name = reference.anchor("".join(part.content for part in heading.children))
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links(page):
    """The file and the fragment of each link or picture that stays within the repository."""
    for token in parsed(page):
        for part in token.children or ():
            address = urlsplit(part.attrs.get("href") or part.attrs.get("src") or "")
            if not address.scheme and (address.path or address.fragment):
                file = page.parent / unquote(address.path) if address.path else page
                yield file.resolve(), unquote(address.fragment)


def broken_links(page):
    return [
        (file.name, fragment)
        for file, fragment in sorted(set(links(page)))
        if not file.exists() or (fragment and fragment not in anchors(file))
    ]


@pytest.mark.parametrize(
    "page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Hold'em `x`\n[a](#holdem-x) [b](#gone) ![c](gone.png) [d](examples)")
    assert broken_links(page) == [("gone.png", ""), ("page.md", "gone")]


def test_the_readme_links_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {file for file, _ in links(readme)} == {readme}


@pytest.mark.parametrize("name", [name for name in dir(ludens) if not name.startswith("__")])
def test_a_public_name_has_an_example(name):
    thing = getattr(ludens, name)
    assert ">>> " in reference.sections(thing).get("Example", "")
    assert thing.__module__ in MODULES


@pytest.mark.parametrize("name", [n for n in dir(ludens) if inspect.isfunction(getattr(ludens, n))])
def test_a_public_function_explains_its_parameters(name):
    function = getattr(ludens, name)
    if verb := declaration(name):
        assert all(each.meaning for each in verb.parameters.values())
    else:
        entries = entries_of(reference.sections(function).get("Args", ""))
        explained = {own.lstrip("*") for names in entries for own in names.split(", ")}
        assert explained == set(inspect.signature(function).parameters)


@pytest.mark.parametrize("file", reference.PAGES)
def test_generated_pages_are_current(file):
    written = (reference.DOCS / file).read_text(encoding="utf-8")
    assert written == reference.PAGES[file](), "run `make docs`"


def test_every_limit_says_what_it_counts():
    assert "\n- :" not in reference.limits_page()


@pytest.mark.parametrize(
    ("name", "number", "text"),
    [
        ("MAX_FILE_BYTES", 256 * 2**20, "256 MB"),
        ("MAX_BYTES", 4 * 10**9, "4 GB"),
        ("MAX_STATES", 2**24, "16,777,216"),
        ("MAX_CELLS", 1_500_000, "1.5 million"),
        ("MAX_ROUNDS", 10**12, "10¹²"),
        ("MAX_WORK", 2e150, "2×10¹⁵⁰"),
        ("MAX_SUPPORTS", 10**12 + 1, "1,000,000,000,001"),
    ],
)
def test_limits_are_written_readably(name, number, text):
    assert reference.readable(name, number) == text
