from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactweights as ew
from exactweights.claims import check_always, check_claims, check_text, general
from tests import oracle
from tests.cases import bounded

BIASED = "covariance = [[1, 0], [0, 0.25]]; bias = [0.2, -0.1]; names = ['a', 'b']"
NAMED = "names = ['survey', 'model']; covariance = [[4, 1], [1, 2]]; bias = [0, 1]"
PAIR = "second_moment = [[1, 0.5], [0.5, 4]]"
TWINS = "second_moment = [[1, 1, 0], [1, 1, 0], [0, 0, 2]]"
SHORT = "second_moment = [[4, 5, 1], [5, 9, 2], [1, 2, 3]]; nonnegative = true"


def claim(problem, words, text):
    report = check_text(
        f"<!-- exactweights problem: {problem} -->\n<!-- exactweights: {words} --> {text}"
    )
    (finding,) = (f for f in report.findings if f.claim)
    return finding


@pytest.mark.parametrize(
    ("problem", "words", "text", "verdict"),
    [
        (BIASED, "weights", "$(14/67, 53/67)$", "exact"),
        (BIASED, "weights", r"$w^* = \frac1{67}\begin{pmatrix}14\\53\end{pmatrix}$", "exact"),
        (BIASED, "weights", "$w_1=14/67$ and $w_2=53/67$", "exact"),
        (BIASED, "weights", "20.9% and 79.1%", "rounded"),
        (BIASED, "weights", "$(0.20, 0.79)$", "drift"),
        (BIASED, "weights", "$(53/67, 14/67)$", "wrong"),
        (BIASED, "weights", "$(0, 1)$", "wrong"),
        (BIASED, "weights", "$(1, 2, 3)$", "unchecked"),
        (BIASED, "weights", "$(w_2, w_1) = (53/67, 14/67)$", "exact"),
        (BIASED, "weights", "$(w_2, w_1) = (14/67, 53/67)$", "wrong"),
        (BIASED, "risk", "The risk is not $27/134$.", "unchecked"),
        (BIASED, "risk", "The risk stays below $1/2$.", "unchecked"),
        (BIASED, "risk", "It is $1/2$. Also $3 > 1$.", "wrong"),
        (BIASED, "psd", "M is positive semidefinite but not definite.", "unchecked"),
        (NAMED, "weights", "0.6 on the Model and 0.4 on the survey.", "exact"),
        (NAMED, "weights", "0.4 on the model and 0.6 on the survey.", "wrong"),
        (NAMED, "weights", "0.6 on the model and 0.4 on the other.", "unchecked"),
        (NAMED, "weights", "$(0.6, 0.4)$ for the model and the survey.", "unchecked"),
        (NAMED, "weights", "$(0.4, 0.6)$ for the survey and the model.", "exact"),
        (NAMED, "weights", "0.4 and no more. Then 0.6 is left.", "unchecked"),
        (BIASED, "weight of b", "$53/67$", "exact"),
        (BIASED, "weight 1 under variance only", "0.2", "exact"),
        (BIASED, "risk", "is\n\n$$R = 27/134$$", "exact"),
        (BIASED, "risk", "about 0.2015.", "rounded"),
        (BIASED, "risk", "unknown.\n\n0.2015", "unchecked"),
        (BIASED, "risk of best single", "0.26", "exact"),
        (BIASED, "squared bias of equal", "0.0025", "exact"),
        (BIASED, "variance of equal", "$5/16$", "exact"),
        (BIASED, "matrix", r"$\begin{pmatrix}1.04&0.02\\0.02&0.26\end{pmatrix}$", "wrong"),
        (TWINS, "weights", "$(2/3, 0, 1/3)$", "exact"),
        (TWINS, "weights", "$(0.5, 0.167, 0.333)$", "rounded"),
        (TWINS, "weights", "$(1/2, 0, 1/2)$", "wrong"),
        (TWINS + "; lower = 0", "weights", "$(1, -1/3, 1/3)$", "wrong"),
        (TWINS, "weight of 1", "$5$", "exact"),
        (TWINS, "weights of best single", "$(0, 1, 0)$", "exact"),
        (TWINS, "unique", "The optimum is not unique.", "exact"),
        (TWINS, "unique", "There are several optima.", "exact"),
        (TWINS, "unique", "M is not invertible, but the optimum is unique.", "wrong"),
        (TWINS, "unique", "It may not be unique.", "unchecked"),
        (TWINS, "psd", "M is positive semidefinite.", "exact"),
        (TWINS, "psd", "M is positive definite.", "wrong"),
        ("covariance = [[1, 2], [2, 1]]", "psd", "This is positive semi-definite.", "wrong"),
        ("covariance = [[1, 2], [2, 1]]", "psd", "This is not PSD.", "exact"),
        (PAIR, "ranking", "The optimum beats both the best member and equal weights.", "exact"),
        (PAIR, "ranking", "The best member beats the average but loses to the optimum.", "exact"),
        (PAIR, "ranking", "Equal averaging is no worse than the best single member.", "wrong"),
        (PAIR, "ranking", "The optimum is outperformed by the average.", "wrong"),
        (PAIR, "ranking", "The average is less accurate than the optimum.", "exact"),
        (PAIR, "ranking", "The optimum doesn\u2019t beat the average.", "wrong"),
        (PAIR, "ranking", "The optimum is not as good as the average.", "wrong"),
        (
            PAIR,
            "ranking",
            "The best member beats the average, and the optimum beats the best member.",
            "exact",
        ),
        (PAIR, "ranking", "It is false that the optimum beats the average.", "unchecked"),
        (PAIR, "ranking", "The optimum has higher accuracy than the average.", "unchecked"),
        (PAIR, "ranking", "The optimum beats the average as well as the best member.", "unchecked"),
        (PAIR, "ranking", "The average does not always beat the best member.", "unchecked"),
        (PAIR, "unique", "The optimum is unique, as in many problems.", "exact"),
        (PAIR, "unique", "The optimum is far from unique.", "unchecked"),
        (PAIR, "unique", "It is not, however, unique.", "unchecked"),
        (PAIR, "psd", "M is not positive definite, only positive semidefinite.", "unchecked"),
        (PAIR, "weights", "$w_2 = 1/8$ and $w_1 = 7/8$", "exact"),
        (PAIR, "weights", "$w_2 = 7/8$ and $w_1 = 1/8$", "wrong"),
        (PAIR, "weight of 2", "12.5 percent", "exact"),
        (PAIR, "risk", "At $w = 7/8$ the risk is $15/16$.", "unchecked"),
        (PAIR, "risk", "The risk is $15/16$. That is 2 times less.", "exact"),
        (PAIR, "risk", "$R < 15/16$", "unchecked"),
        (PAIR, "ranking", "Averaging can beat the best member.", "unchecked"),
    ],
)
def test_claims(problem, words, text, verdict):
    assert claim(problem, words, text).verdict == verdict


@pytest.mark.parametrize(
    ("problem", "words", "value", "mistake"),
    [
        (BIASED, "weights", "(1/5, 4/5)", "used C for M"),
        (BIASED, "risk of equal", "0.3125", "used C for M"),
        (PAIR, "weights", "(5/6, 1/6)", "forgot to double"),
        (PAIR, "risk of equal", "1.375", "forgot to double"),
        (PAIR, "weights", "(0.8, 0.2)", "ignored covariance"),
        (SHORT, "weights", "(0.55, 0, 0.45)", "clipped"),
        ("second_moment = [[1, -2], [-2, 4]]", "weights", "(-1, 2)", "pseudo-inverse"),
        ("second_moment = [[1, -2], [-2, 4]]", "risk", "25", "pseudo-inverse"),
    ],
)
def test_diagnoses(problem, words, value, mistake):
    finding = claim(problem, words, f"${value}$")
    assert finding.verdict == "wrong"
    assert mistake in finding.message


def test_no_mistake_is_invented():
    assert claim(PAIR, "weights", "$(1/7, 6/7)$").message == "The exact value is (0.875, 0.125)."


def test_a_declared_problems_inputs_are_not_rounded():
    link = "$0.25 + 0.25 = 0.51$\n"
    text = f"{link}% exactweights problem:\n%   covariance = [[1, 0], [0, 0.25]]\n"
    text += "%   bias = [0.2, 0]\n"
    report = check_text(f"{text}{link}% exactweights: end\n{link}", "latex")
    assert [f.verdict for f in report.findings] == ["drift", "wrong", "drift"]


@given(bounded(largest=3), st.data())
def test_weights_are_accepted_exactly_when_they_are_optimal(case, data):
    M, lower, upper = case
    w, least, _ = oracle.optimum(M, lower, upper)
    step = data.draw(st.sampled_from([0, F(1, 4), F(-1, 12)]))
    w[0], w[-1] = w[0] + step, w[-1] - step
    inside = all(
        (a is None or a <= x) and (b is None or x <= b) for a, x, b in zip(lower, w, upper)
    )
    optimal = sum(w) == 1 and inside and oracle.risk(M, w) == least
    (finding,) = check_claims(ew.Problem(M), {"weights": w}, lower=lower, upper=upper).findings
    assert finding.verdict == ("exact" if optimal else "wrong")


def test_claims_in_python():
    claims = {
        "risk": 0.94,
        "weights": "(7/8, 1/8)",
        "unique": False,
        "matrix": [[1, 0.5], [0.5, 4]],
        "ranking": "optimal < best single < equal",
        "risk of equal": "about 2",
    }
    report = check_claims(ew.Problem([[1, 0.5], [0.5, 4]]), claims)
    assert [f.verdict for f in report.findings] == [
        "rounded",
        "exact",
        "wrong",
        "exact",
        "exact",
        "rounded",
    ]


def test_claims_in_toml_keep_their_printed_digits(run):
    text = PAIR + '\n[claims]\nrisk = 0.90\n"risk of optimal" = 0.9\n'
    result = run("check c.toml --all", {"c.toml": text})
    assert "c.toml:3:1: wrong: risk = 0.90" in result.stdout
    assert "c.toml:4:1: rounded" in result.stdout


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.md", "\n<!-- exactweights: risk --> 1", "a.md: line 2: no problem is declared"),
        ("a.md", "<!-- exactweights: wieghts -->", "'wieghts' is not a claim"),
        ("a.md", "<!-- exactweights: risk of mean -->", "'mean' is not a rule"),
        ("a.md", "<!-- exactweights problem: cov = [[1]] -->", "unknown key 'cov'"),
        ("a.md", "<!-- exactweights always: fair -->", "no class of problems"),
        (
            "a.md",
            "<!-- exactweights problem: covariance = [[-1]] --><!-- exactweights: risk -->1",
            "not positive",
        ),
        ("c.toml", PAIR, "has no claims"),
        ("c.toml", PAIR + "\n[claims]\nweights = [1]", "shows 1 numbers"),
        ("c.toml", PAIR + "\n[claims]\nvariance = 1", "declare the covariance"),
        ("c.toml", "[[always]]\nclaim = 'it is good'", "does not compare two rules"),
    ],
)
def test_bad_declarations(run, name, text, message):
    result = run(f"check {name}", {name: text})
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("sentence", "family", "example"),
    [
        ("equal <= best single", "unbiased, independent", "[[1, 0], [0, 4]], equal has risk 5/4"),
        (
            "equal <= best single",
            "unbiased, independent, 3 members",
            "[[1, 0, 0], [0, 1, 0], [0, 0, 8]]",
        ),
        (
            "equal <= best single",
            "independent, equal variances",
            "[[1, 0], [0, 1]] and bias [0, 2]",
        ),
        ("The nonnegative optimum ties the optimum", "unbiased", "[[1, 2], [2, 5]]"),
    ],
)
def test_smallest_counterexamples(sentence, family, example):
    (finding,) = check_always(sentence, family).findings
    assert finding.verdict == "wrong"
    assert example in finding.message


def test_a_true_general_claim_is_never_called_proved(monkeypatch):
    monkeypatch.setattr(general, "CASES", 90)
    text = "% exactweights always: unbiased, equal variances\n"
    text += "Averaging never loses to the best member."
    (finding,) = check_text(text).findings
    assert finding.verdict == "unchecked"
    assert "equal <= best single in 90 cases; that is no proof" in finding.message
