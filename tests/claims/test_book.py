"""`check` in a book's repository: includes, macros, settings and baselines."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import exactweights as ew

ROOT = Path(__file__).parents[2]
SLIP = "So $2+2=5$."
MAIN = r"\documentclass{book} %s \begin{document} %s \end{document}"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def places(result):
    found = json.loads(result.stdout)["findings"]
    return [(Path(x["path"]).as_posix(), x["line"]) for x in found if x["verdict"] == "wrong"]


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("main", "text", "part"),
    [
        ("m.tex", r"\input{ch/one}", "ch/one.tex"),
        ("m.tex", r"\input ch/one.tex ", "ch/one.tex"),
        ("m.tex", r"\include{ch/1.2}", "ch/1.2.tex"),
        ("m.tex", r"\subfile{ch/one}", "ch/one.tex"),
        ("m.tex", r"\subimport{ch/}{one}", "ch/one.tex"),
        ("m.tex", r"\def\dir{ch}\input{\dir/one}", "ch/one.tex"),
        ("m.tex", r"\newcommand\chap[2]{\chapter{#1}\input{ch/#2}}\chap{A}{one}", "ch/one.tex"),
        ("m.Rnw", "<<child='ch/one.Rnw'>>=\n@", "ch/one.Rnw"),
        ("m.qmd", "{{< include ch/_one.qmd >}}", "ch/_one.qmd"),
        ("a/m.qmd", "{{< include /ch/_one.qmd >}}", "ch/_one.qmd"),
        ("m.qmd", "```{r}\n#| child: ch/one.qmd\n```", "ch/one.qmd"),
        ("m.Rmd", "```{r, child=c('ch/one.Rmd')}\n```", "ch/one.Rmd"),
        ("a/m.md", "```{include} ../ch/one.md\n```", "ch/one.md"),
        ("m.md", ":::{include} ch/one.md\n:::", "ch/one.md"),
        ("m.md", "{{#include ch/one.md}}", "ch/one.md"),
        ("m.rst", ".. include:: ch/one.rst", "ch/one.rst"),
        ("m.rst", ".. toctree::\n   :glob:\n\n   ch/*", "ch/one.rst"),
    ],
)
def test_an_include_is_followed(run, main, text, part):
    result = run(f"check {main} --format json", {main: text, part: f"\n{SLIP}"})
    assert (result.exit_code, places(result)) == (1, [(part, 2)])


def test_includes_nest_from_the_main_file_and_may_form_a_cycle(run):
    files = {"m.tex": r"\input{ch/a}", "ch/a.tex": r"\input{ch/b}\input{m}", "ch/b.tex": SLIP}
    for paths in ("m.tex", ". ch/b.tex", "ch/a.tex"):
        assert places(run(f"check {paths} --format json", files)) == [("ch/b.tex", 1)]


def test_what_is_not_typeset_is_not_included(run):
    main = (
        "$1+1=2$ % \\input{a}\n\\iffalse\\input{a}\\fi \\verb|\\input{a}|\n\\endinput\n\\input{a}"
    )
    assert run("check m.tex", {"m.tex": main, "a.tex": SLIP}).exit_code == 0


def test_an_include_may_change_what_a_letter_means(run):
    files = {"m.tex": r"Let $a = 2$. \input{b} So $2a = 4$.", "b.tex": "Let $a = 3$."}
    assert " 0 exact" in run("check m.tex", files).stdout


@pytest.mark.parametrize(
    ("chapter", "others"),
    [
        ("ch/a.tex", {"m.tex": MAIN % (r"\input{d}", r"\input{ch/a}"), "d.tex": r"\def\two{2}"}),
        (
            "ch/a.tex",
            {"m.tex": MAIN % (r"\usepackage{x,d}", r"\input{ch/a}"), "d.sty": r"\def\two{2}"},
        ),
        ("a.Rmd", {"_bookdown.yml": "", "index.Rmd": r"\newcommand{\two}{2}"}),
        ("a.qmd", {"_quarto.yml": "include-in-header:\n  text: |\n    \\newcommand{\\two}{2}"}),
        ("a.qmd", {"_quarto.yml": "", "h.html": '<script>x = {macros: {two: "2"}}</script>'}),
        (
            "a.md",
            {"_config.yml": 'sphinx: {config: {mathjax3_config: {tex: {macros: {two: "2"}}}}}'},
        ),
        ("ch/a.md", {"myst.yml": "project:\n  math:\n    '\\two': '2'"}),
        ("a.md", {"conf.py": "raise 1\nmathjax3_config = {'tex': {'macros': {'two': ['2', 0]}}}"}),
    ],
)
def test_a_file_given_alone_has_the_macros_of_its_book(run, chapter, others):
    result = run(f"check {chapter} --format json", {chapter: r"$\two+2=5$", **others})
    assert places(result) == [(chapter, 1)]


def test_two_books_keep_their_own_macros(run):
    files = {"one.tex": r"$\n+1=3$", "two.tex": r"$\n+1=3$"}
    files |= {"a.tex": MAIN % (r"\def\n{2}", r"\input{one}")}
    files |= {"b.tex": MAIN % (r"\def\n{3}", r"\input{two}")}
    for paths in (".", "one.tex two.tex"):
        assert places(run(f"check {paths} --format json", files)) == [("two.tex", 1)]


@needs_git
def test_the_hook_finds_a_slip_whose_macro_is_in_a_file_that_it_was_not_given(run):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    git("init")
    files = {"style/d.tex": r"\def\two{2}", "ch/a.tex": r"$\two+2=5$", "b.tex": "$x^2 + y = z^5$"}
    line = shlex.join(shlex.split(hook["entry"])[1:])
    assert (
        run(f"{line} ch/a.tex", files | {"exactweights.toml": "min-coverage = 50"}).exit_code == 1
    )
    assert run(f"{line} b.tex").exit_code == 0


@needs_git
def test_what_git_ignores_is_skipped_unless_it_is_tracked_or_named(run):
    git("init")
    files = {".gitignore": "out/\n*.md", "out/a.tex": SLIP, "b.md": SLIP, "c.md": "$1+1=3$"}
    run("--help", files)
    git("add", "-f", "c.md")
    assert places(run("check . --format json")) == [("c.md", 1)]
    assert places(run("check b.md --format json")) == [("b.md", 1)]


@needs_git
def test_an_include_cannot_leave_the_repository(run, monkeypatch):
    run("--help", {"private.tex": SLIP, "book/m.tex": r"$1+1=2$ \input{../private}"})
    monkeypatch.chdir("book")
    git("init")
    result = run("check m.tex")
    assert (result.exit_code, "it is outside the project" in result.stdout) == (0, True)


def test_every_skipped_document_is_named(run):
    files = dict.fromkeys(["a.typ", "b.docx", "c.html", "d.pdf", "e.ipynb", "figure.pdf"], "x")
    files["m.tex"] = r"$1+1=2$ \input{gone} \includegraphics{figure} \usepackage{amsmath}"
    result = run("check . --format json", files)
    skipped = [x["path"] for x in json.loads(result.stdout)["skipped"]]
    assert skipped == ["a.typ", "b.docx", "c.html", "d.pdf", "e.ipynb", "gone"]
    assert result.exit_code == 0
    assert "Skipped gone: m.tex includes it, but it is not found." in run("check .").stdout


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("_toc.yml", "root: .a/one\nparts: [{caption: x.md, chapters: [{file: gone.md}]}]"),
        (
            "_toc.yml",
            "chapters: [{glob: .a/*}, {file: gone.md}, {url: 'https://example.org/x.md'}]",
        ),
        (
            "myst.yml",
            "project: {toc: [{title: x.md, children: [{file: .a/one.md}, {file: gone.md}]}]}",
        ),
        (
            "_quarto.yml",
            "book: {chapters: [{part: I, chapters: [.a/one.md]}], appendices: [gone.md]}",
        ),
        ("_bookdown.yml", "book_filename: x.md\nrmd_files: {html: [.a/one.md], latex: [gone.md]}"),
    ],
)
def test_a_listed_chapter_is_read_or_named(run, name, table):
    files = {name: table, "index.md": "$1+1=2$", ".a/one.md": SLIP, ".a/plot.png": b"\x89\xff"}
    result = run("check . --format json", files)
    assert places(result) == [(".a/one.md", 1)]
    assert json.loads(result.stdout)["skipped"] == [
        {"path": "gone.md", "reason": f"{name} lists it, but it is not found"}
    ]


@pytest.mark.parametrize("path", ["a.typ", "m.tex", "."])
def test_a_run_that_read_nothing_does_not_pass(run, path):
    result = run(f"check {path}", {"a.typ": "$2+2=5$", "m.tex": r"\input{gone}"})
    assert (result.exit_code, "Skipped" in result.stderr) == (2, True)


def test_a_finding_in_a_source_and_its_copy_is_reported_once(run):
    text = "Adding the two parts gives $2+2=5$."
    files = {"z/a.Rmd": text, "all.tex": text.replace("+", " + "), "b.md": f"Other words. {SLIP}"}
    result = run("check . --format json", files)
    assert places(result) == [("b.md", 1), ("z/a.Rmd", 1)]
    assert json.loads(result.stdout)["findings"][1]["copies"] == ["all.tex:1:34"]


@pytest.mark.parametrize("name", ["exactweights.toml", "pyproject.toml"])
def test_paths_and_excludes(run, name):
    table = (
        "[tool.exactweights]\n" * (name == "pyproject.toml") + "paths = ['ch']\nexclude = 'old*'"
    )
    files = {name: table, "a.md": "$1+1=3$", "ch/b.md": SLIP, "ch/old/c.md": "$1+2=4$"}
    assert places(run("check --format json", files)) == [("ch/b.md", 1)]
    result = run("check ch/old/c.md")
    assert (result.exit_code, "the settings exclude it" in result.stdout) == (0, True)


def test_notation_holds_in_every_section(run):
    text = "# A\nSo $x^TMy = y^TMx$.\n\n# B\nSo $\\ones^T(2w) = 2$.\n\n# C\nSo $R = w^TMw \\ge 0$."
    files = {"a.md": text, "d.sty": r"\def\ones{\mathbf{1}}"}
    assert " 0 exact" in run("check .", files).stdout
    notation = r"notation = ['M: positive definite', 'w, x, y \in \mathbb{R}^n', '\ones^T w = 1']"
    found = json.loads(run("check . --format json", {"exactweights.toml": notation}).stdout)
    proved = [x for x in found["findings"] if x["verdict"] == "exact"]
    assert [x["line"] for x in proved] == [2, 5, 8]
    assert all("the book's notation" in x["message"] for x in proved)


def test_the_floor_for_coverage(run):
    files = {"a.md": "$1+1=2$, so $x^2 + y = z^5$.", "exactweights.toml": "min-coverage = 50"}
    assert run("check", files).exit_code == 0
    result = run("check --min-coverage 50.1")
    assert (result.exit_code, "The coverage is 50%" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("exlude = []", "did you mean exclude?"),
        ("paths = [1]", "give a list of texts"),
        ("paths = ['gone']", "no such file"),
        ("min-coverage = 0.2", '"20%"'),
        ("min-coverage = 101", "from 0 to 100"),
        ("notation = ['M: symetric']", "did you mean symmetric?"),
        ('notation = ["\\theta > 0"]', "single quotes"),
        ("baseline = 'gone.json'", "--save-baseline gone.json"),
    ],
)
def test_bad_settings(run, table, message):
    result = run("check", {"a.md": SLIP, "exactweights.toml": table})
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_baseline_fails_only_on_what_is_new(run):
    assert run("check . --save-baseline b.json", {"a.md": f"{SLIP}\n$1+1=3$"}).exit_code == 0
    assert run("check . --baseline b.json", {"a.md": "Moved.\n\nSo $2 + 2\n= 5$."}).exit_code == 0
    assert "drop 1 more" in run("check . --baseline b.json").stdout
    for files in (
        {"a.md": f"{SLIP} {SLIP}"},
        {"a.md": "$2+2=6$"},
        {"a.md": "", "c.md": "New: $2+2=5$"},
    ):
        assert run("check . --baseline b.json", files).exit_code == 1


def test_a_baseline_follows_an_alarm_to_another_file_and_not_to_another_value(run):
    run("check . --save-baseline b.json", {"a.md": f"Let $x=3$. Then $x+1=5$.\n\n# B\n{SLIP}"})
    moved = {"a.md": f"New words: $2+2=5$.\n\n# A\nLet $x=3$. Then $x+1=5$.\n\n# B\n{SLIP}"}
    assert run("check . --baseline b.json", moved).stdout.startswith("a.md:1:")
    assert (
        run("check . --baseline b.json", {"a.md": "", "c.md": "Let $x=3$. Then $x+1=5$."}).exit_code
        == 0
    )
    assert run("check . --baseline b.json", {"c.md": "Let $x=9$. Then $x+1=5$."}).exit_code == 1
    assert run("check . -o b.json").exit_code == 2


def test_an_included_file_takes_its_parent_s_language(run):
    files = {"m.rst": ".. include:: a.txt", "a.txt": "So :math:`2+2=5`."}
    assert places(run("check m.rst --format json", files)) == [("a.txt", 1)]


def test_another_document_s_macros_do_not_leak(run):
    files = {"hw.tex": MAIN % (r"\def\e{0.01}", ""), "m.tex": MAIN % ("", r"$\ln \e = 1$")}
    assert run("check .", files).exit_code == 0


def test_settings_hold_among_paths_that_lie_outside_them(run):
    files = {"a.md": "$1+1=2$", "book/x.md": SLIP, "book/exactweights.toml": "exclude = 'x.md'"}
    assert run("check a.md book/x.md", files).exit_code == 0
    assert "exclude every file" in run("check book").stderr


def test_a_report_is_not_checked(run):
    for _ in range(2):
        assert " 1 wrong" in run("check -o report.txt", {"a.md": SLIP}).stdout


def test_the_usual_baseline_is_found_from_any_folder_and_follows_a_renamed_file(run, monkeypatch):
    run("check --save-baseline exactweights-baseline.json", {"ch/a.md": SLIP, "myst.yml": ""})
    monkeypatch.chdir("ch")
    Path("a.md").rename("b.md")
    assert ew.check("b.md").passes()
    assert not ew.check("b.md", baseline=False).passes()


def test_saving_for_one_file_keeps_the_rest(run):
    run("check . --save-baseline b.json", {"a.md": SLIP, "c.md": "$1+1=3$"})
    run("check a.md --save-baseline b.json", {"a.md": "$1+1=2$"})
    assert [x["path"] for x in json.loads(Path("b.json").read_text())["alarms"]] == ["c.md"]


@pytest.mark.parametrize("option", ["--save-baseline p.tex", "--save-baseline x.json", "-o p.tex"])
def test_nothing_of_the_author_s_is_overwritten(run, option):
    files = {"m.tex": r"\input{p}", "p.tex": SLIP, "x.json": "{}"}
    assert run(f"check m.tex {option}", files).exit_code == 2
    assert {name: Path(name).read_text() for name in files} == files


def test_a_stored_baseline_of_version_1(run):
    shutil.copy(ROOT / "tests/stored/v1-check-baseline.json", "b.json")
    assert run("check a.md --baseline b.json", {"a.md": SLIP}).exit_code == 0


_MARKUP = [
    *("\n", "\n\n", "    ", "\t", "$", "$$", "`", "```", ":::", "{", "}", "{math}", "{note}", "::"),
    *(
        ".. ",
        "math::",
        "note:: ",
        ":math:",
        "- ",
        "> ",
        "===",
        "<!--",
        "-->",
        "%",
        "1+1=3",
        "é",
        "|",
    ),
    *(
        r"\iffalse ",
        r"\fi ",
        r"\def\a",
        r"\a ",
        r"\[",
        r"\]",
        r"\begin{align}",
        r"\end{align}",
        "\f",
    ),
]


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(_MARKUP), max_size=30), st.sampled_from(["latex", "markdown", "rst"])
)
def test_any_markup_keeps_its_offsets_and_has_a_page(parts, language):
    text = "".join(parts)
    report = ew.check_text(text, language)
    (manuscript,) = report.documents[0].manuscripts()
    assert len(manuscript.visible) == len(manuscript.prose) == len(text)
    assert report.html().count("<div popover") >= bool(report.findings)
