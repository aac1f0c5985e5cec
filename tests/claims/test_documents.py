import json

import pytest

from exactweights.claims import check_text


def found(text, language):
    report = check_text(text, language)
    return [(f.line, f.verdict) for f in report.findings if f.verdict not in ("unchecked", "given")]


@pytest.mark.parametrize(
    ("language", "text", "line"),
    [
        ("markdown", "a\n$2+2=5$", 2),
        ("markdown", "a $ 2+2=5 $ b", 1),
        ("markdown", r"a \(2+2=5\) b", 1),
        ("markdown", r"a \\(2+2=5\\) b", 1),
        ("markdown", "a \\[2+2\n=5\\] b", 2),
        ("markdown", "$$\n2+2=5\n$$", 2),
        ("markdown", "- item\n\n    $$\n    2+2=5\n    $$", 4),
        ("markdown", "> $$\n> 2+2\n> = 5\n> $$", 3),
        ("markdown", "```math\n\\frac{4}{2}=5\n```", 2),
        ("markdown", "```{math}\n:label: sum\n\\frac{4}{2}=5\n```", 3),
        ("markdown", "```{note}\n$2+2=5$\n```", 2),
        ("markdown", "see {math}`2+2=5` and", 1),
        ("markdown", "It costs $5 or $6, and $2+2=5$.", 1),
        ("markdown", "In all $5 + $3 = $9.", 1),
        ("markdown", "- **2 + 2 = 5**\n- 3", 1),
        ("markdown", "| a | 3 x 4 = 13 |", 1),
        ("markdown", "(so 2 \N{MULTIPLICATION SIGN} (3 \N{MINUS SIGN} 1) = 5)", 1),
        ("text", "Then A = (1 - -2) = 4. Next", 1),
        ("text", "2 +\n2\n= 5", 3),
        ("text", "So:\n\nw=\\frac{1}{2}+\\frac12=2.\n", 3),
        ("text", r"It is \(2/3\), approximately \(0.68\).", 1),
        ("text", r"It is \(2/3\), or about 0.68.", 1),
        ("latex", "$0.5^{2}$ = 0.45.", 1),
        ("latex", "$2+2=$ 5.", 1),
        ("latex", r"\item 3 $\times$ 4 = 13", 1),
        ("latex", r"\textbf{3 + 4 = 8}", 1),
        ("latex", r"\[\left\{\begin{aligned} 2+2 &= 5 \end{aligned}\right.\]", 1),
        ("text", r"\(\sqrt2\) is approximately 1.5.", 1),
        ("text", "(1) a total of 2⁵ + ½ = 30", 1),
        ("markdown", "The binary test's false positive rate is $5/100 = 0.5$.", 1),
        ("latex", "\\begin{equation}\\label{a}\n2+2=5.\\end{equation}", 2),
        ("latex", "\\begin{align*}\nx &= 2 \\\\\n&\\quad + 2 \\\\[2pt]\n&= 5\n\\end{align*}", 4),
        ("latex", "\\begin{eqnarray}\nx &=& 2+2 \\nonumber\\\\\n&=& 5\n\\end{eqnarray}", 3),
        ("latex", "\\begin{align}\nx &= 2+2 && \\text{by rule 1} \\\\\n&= 5\n\\end{align}", 3),
        ("latex", "\\begin{align}\nx &= 2+2 & y &= 3+2 \\\\\n&= 5 & &= 5\n\\end{align}", 3),
        ("latex", "\\[ x = 2+2 \\]\n\\[ = 5 \\]", 2),
        ("latex", r"\[ a = 1, \quad 2+2=5 \qquad\text{and}\qquad b=2 \]", 1),
        ("latex", r"\[ \boxed{2+2=5} \]", 1),
        ("latex", "\\newcommand{\\p}{0.70}\\def\\sq#1{(#1)^2}\n$\\sq{\\p{}} = 0.59$", 2),
        ("latex", "\\newcommand\\n{1}$\\n = x$\\renewcommand{\\n}{2}\n$\\n+\\n=2$", 2),
        ("latex", "\\let\\ifsolutions\\iffalse\n$2+2=5$ \\ifsolutions x \\fi", 2),
        ("latex", "\\iffalse $1=2+2$ \\ifx\\a\\b \\else \\fi \\else\n$2+2=5$ \\fi", 2),
        ("latex", "\\iftrue $2+2=5$ \\else\n$1+1=3$ \\fi", 1),
        ("latex", "\\newif\\ifkey \\ifkey \\else\n$2+2=5$ \\fi", 2),
        ("latex", "\\def\\hide{\\iffalse}\n$2+2=5$ \\fi", 2),
        ("latex", "\\iffalse that never ends\n$2+2=5$", 2),
        ("latex", "\\ifx\\a\\b\\endinput\\fi\n$2+2=5$", 2),
        ("latex", "\\def\\code{\\begin{verbatim}}\n$2+2=5$ \\end{verbatim}", 2),
        ("latex", "\\begin{IEEEeqnarray}{rCl}\nx &=& 2+2 \\\\\n&=& 5\n\\end{IEEEeqnarray}", 3),
        (
            "latex",
            "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\n\\be \\frac42=5 \\ee",
            2,
        ),
        ("latex", "\\newcommand\\eq[1]{\\begin{align}#1\\end{align}}\n\\eq{\\frac42 &= 5}", 2),
        ("latex", "\\newenvironment{e}{\\[}{\\]}\n\\begin{e} \\frac42=5 \\end{e}", 2),
        ("latex", "\\newcommand\\p[2][2]{#2^#1}\n$\\p{3} = \\p[3]{2}$", 2),
        ("latex", "\\DeclarePairedDelimiter\\abs{\\lvert}{\\rvert}\n$\\abs*{1-3}=3$", 2),
        ("latex", "\\let\\old\\sqrt \\def\\sqrt#1{\\old{#1}}\n$\\sqrt{9}=4$", 2),
        ("latex", r"$\num{1.5} + 1 = \num{3.5}$", 1),
        ("markdown", "In <pre-trained dir> and <code>.\n\nSo $2+2=5$.", 3),
        ("markdown", "```\nnever closed\n\nSo $2+2=5$.", 4),
        ("markdown", "<div>\n\n    We have $2+2=5$.\n\n</div>", 3),
        ("markdown", "```{epigraph}\n$2+2=5$\n```", 2),
        ("markdown", "$$\n2+2=5 % check\n$$", 2),
        ("markdown", "<table><tr><td>2+2=5</td></tr></table>", 1),
        ("rst", "So `2+2=5`:math: and `x`.", 1),
        ("latex", "\\newif\\ifa \\ifa{\\bf A}\\end{document}\\fi\n$2+2=5$", 2),
        ("markdown", "So $2abc + abc = 4abc$.", 1),
        ("markdown", "```{seealso}\n$2+2=5$\n```", 2),
        ("markdown", "```{figure} a.png\n:name: 1+1=3\n\n$2+2=5$\n```", 4),
        ("markdown", "````{tab-set}\n```{tab-item} A\n$2+2=5$\n```\n````", 3),
        ("markdown", "1. a\n\n    ```{note}\n    So $2+2=5$\n    ```", 4),
        ("markdown", "```{admonition} $2+2=5$\ntext\n```", 1),
        ("markdown", ":::{math}\n\\frac42=5\n:::", 2),
        ("markdown", "```{eval-rst}\n.. math:: \\frac42=5\n```", 2),
        ("markdown", "(a) First\n\n    So $2+2=5$", 3),
        ("markdown", "[^1]: First\n\n    So $2+2=5$", 3),
        ("markdown", '!!! note "Title"\n\n    So $2+2=5$', 3),
        ("markdown", "Term\n:   First\n\n    So $2+2=5$", 4),
        ("markdown", "---\nmath:\n  '\\two': '2'\n---\n$\\two+2=5$", 5),
        ("knitr", '```{theorem, name="1+1=3"}\n$2+2=5$\n```', 2),
        ("knitr", "\\begin{equation}\n2+2=5 (\\#eq:a)\n\\end{equation}", 2),
        ("knitr", "::: {.callout-note}\n$2+2=5$\n:::", 2),
        ("rst", "A\n===\n\nSo :math:`2+2=5`.", 4),
        ("rst", "So :math:`2+2\n=5`.", 2),
        ("rst", "So 2 + 2 = 5.", 1),
        ("rst", ".. math:: \\frac42=5", 1),
        (
            "rst",
            "- a\n\n  .. math::\n     :label: b\n\n     y=z\n\n     x &= 2+2\\\\\n     &= 5",
            9,
        ),
        ("rst", ".. prf:theorem:: Sums\n\n   .. note::\n\n      :math:`2+2=5`", 5),
        ("rst", ".. default-role:: math\n\nSo `2+2=5`.", 3),
        ("rst", "a::\n\n   1+1=3\n\n:math:`2+2=5`", 5),
        ("latex", "50\\% of it: $2+2=5$ % and $1+1=3$", 1),
    ],
)
def test_one_wrong_link_is_found(language, text, line):
    assert found(text, language) == [(line, "wrong")]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("markdown", "`2+2=5` and ``$2+2=5$``"),
        ("markdown", "```python\nx = 2+2 = 5\n```"),
        ("markdown", "~~~{r}\n$2+2=5$\n~~~"),
        ("markdown", "```{code-cell}\n2+2=5\n```"),
        ("markdown", "a\n\n    2+2=5\n"),
        ("markdown", "<!--\n$2+2=5$\n-->"),
        ("markdown", "---\ntitle: 2+2=5\n---\n"),
        ("markdown", "[a](https://example.org/?q=2+2=5)"),
        ("markdown", "$2+2=5$ <!-- exactweights: false -->"),
        ("markdown", "<!-- exactweights: false -->\n$$\n2+2\n=5\n$$"),
        ("markdown", "$x = 2+2$\n\n$= 5$"),
        ("text", r"Take \(x=5+1\), about 3 times as much."),
        ("markdown", "The chance that $X = 1/2$ is approximately $0.22$."),
        ("markdown", "The square root of $2$ is approximately $1.414$."),
        ("latex", "% $2+2=5$"),
        ("latex", "\\begin{verbatim}\n$2+2=5$\n\\end{verbatim} \\verb|2+2=5|"),
        ("latex", "\\iffalse $2+2=5$ \\fi"),
        ("latex", "% exactweights: false\n$2+2=5$"),
        ("latex", "\\begin{align}\nx &= 1+1 \\\\\n-3+y &= 5\n\\end{align}"),
        ("latex", "\\begin{align}\n1+4 &= 2+2 \\\\\n& -3 + 4 = 5\n\\end{align}"),
        ("latex", r"\newcommand{\ignore}[1]{} \ignore{$2+2=5$} \includegraphics{1+1=3.png}"),
        ("latex", "$2+2=5$ % exactweights: ignore this is a joke"),
        ("markdown", "[//]: # (2+2=5)"),
        ("latex", "\\endinput\n$2+2=5$"),
        ("latex", "\\end{document}\n$2+2=5$"),
        ("latex", r"\lstinline|$2+2=5$| \lstinline[language=C]{2+2=5} \mintinline{c}{2+2=5}"),
        ("latex", "\\begin{BVerbatim}\n$2+2=5$\n\\end{BVerbatim}"),
        ("latex", "\\lstnewenvironment{run}{}{}\n\\begin{run}\n$2+2=5$\n\\end{run}"),
        ("latex", r"$1/3 = \num{0.333(2)}$"),
        ("latex", "% exactweights: ignore\n\\begin{align}\n2+2 &\\\\\n&=5\n\\end{align}"),
        ("latex", "% exactweights: ignore begin\n$2+2=5$\n\n$1+1=3$\n% exactweights: ignore end"),
        ("markdown", "$2+2=5$ <!-- exactweights: ignore, since these are dice -->"),
        ("markdown", ":::{code-block} c\n2+2=5\n:::"),
        ("markdown", "```{r, echo=FALSE}\n2+2=5\n```\n```{python}\n2+2=5\n```"),
        ("knitr", "```{fortran}\n2+2=5\n```"),
        ("rst", "a::\n\n   2+2=5\n\n>>> 2+2=5\n\n.. 2+2=5\n\n``2+2=5`` :ref:`2+2=5`"),
        ("rst", ".. note::\n\n   .. code-block:: c\n\n      2+2=5"),
        ("rst", ".. exactweights: ignore\n\n.. math::\n\n   2+2\n   =5"),
        ("latex", "IQR = 26.\n86 - 23.13 = 3.73."),
    ],
)
def test_no_alarm(language, text):
    assert found(text, language) == []


def test_a_mark_covers_only_its_line():
    assert found("$1+1=3$ % exactweights: false\n$1+1=3$", "latex") == [(2, "wrong")]


BOOK = {
    "a.md": "Fine: $1+1=2$.\nNot quite: $1/3 + 1/6 = 0.6$, and $x = 1$.\n",
    "b.tex": "$2/3 = 0.666$",
}


def test_the_report_for_people(run):
    result = run("check .", BOOK)
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:2] == [
        "a.md:2:23: wrong: 1/3 + 1/6 = 0.6",
        "    The left side is 0.5.",
    ]
    assert result.stdout.endswith(
        "3 of 3 claims in 2 files: 1 exact, 0 tested, 0 rounded, 1 drift, 1 wrong; 0 unchecked."
        " Also 1 given.\n"
    )


def test_only_strict_fails_on_drift(run):
    assert (run("check b.tex", BOOK).exit_code, run("check b.tex --strict").exit_code) == (0, 1)


def test_github_annotations(run):
    lines = run("check a,b.md --format github", {"a,b.md": r"$1/2 = 60\%$"}).stdout.splitlines()
    assert (
        lines[0]
        == r"::error file=a%2Cb.md,line=1,col=6,title=wrong::1/2 = 60\%25%0AThe left side is 0.5."
        " To the digits printed, that is 50%25."
    )


def test_notebooks(run):
    cells = [
        {"cell_type": "markdown", "source": "$\\newcommand{\\two}{2}$"},
        {"cell_type": "code", "source": ["2+2=5"]},
        {"cell_type": "markdown", "source": ["Text\n", "$\\two+2=5$"]},
    ]
    result = run("check n.ipynb --format json", {"n.ipynb": json.dumps({"cells": cells})})
    (finding,) = json.loads(result.stdout)["findings"]
    assert finding | {"path": "n.ipynb", "cell": 3, "line": 2, "verdict": "wrong"} == finding


def test_macros_of_a_preamble_reach_every_file_unless_they_differ(run):
    files = {
        "book.sty": r"\def\a{2}\def\b{2}",
        "one.tex": r"\def\b{3}",
        "two.tex": r"$\a+1=4$ $\b+1=9$",
    }
    assert "1 wrong; 1 unchecked" in run("check .", files).stdout


@pytest.mark.parametrize(
    ("line", "files", "message"),
    [
        ("check absent.md", {}, "cannot be read"),
        ("check .", {"a.py": ""}, "nothing to check"),
        ("check a.ipynb", {"a.ipynb": "[]"}, "not a Jupyter notebook"),
        ("check a.pdf", {"a.pdf": "%PDF"}, "not read"),
    ],
)
def test_bad_input(run, line, files, message):
    result = run(line, files)
    assert result.exit_code == 2
    assert message in result.stderr
