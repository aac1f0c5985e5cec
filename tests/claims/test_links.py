from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactweights.claims import check_text


def verdicts(text, language="markdown"):
    return " ".join(finding.verdict for finding in check_text(text, language).findings)


def pmatrix(rows):
    return r"\begin{pmatrix}" + rows.replace(";", r"\\").replace(",", "&") + r"\end{pmatrix}"


A = pmatrix("1,2;3,4")

# Each formula is exact, and wrong once `old` is replaced by `new` at its last place.
EXACT = [
    ("0.1 + 0.2 = 0.3", "0.3", "0.7"),
    (r"\frac12 + \tfrac{1}{3} = {5 \over 6}", "5", "7"),
    (r"(2)(3) = 6", "6", "5"),
    (r"1{,}000 + 2,\!500 + 1\,000 = 4,500", "4,500", "4,600"),
    (r"1{,}5 \cdot 2 = 3", "3", "4"),
    (r"-2^2 + 2^{-1} - -3 = -\frac{1}{2}", "-", ""),
    (r"8 / 4 / 2 \div 2 = 1/2", "1/2", "4"),
    (r"12.5\% \times 80 = 10", "10", "12"),
    (r"\sqrt{16} + \sqrt[3]{-27} + 8^{2/3} = 5", "5", "11"),
    (r"\sqrt{8} = 2\sqrt2", "2", "3"),
    (r"\frac{1}{\sqrt3 - 1} = \frac{\sqrt{3} + 1}{2}", "+", "-"),
    (r"\frac{8!}{5!\,3!} = \binom83", "3", "2"),
    (r"{5 \choose 2} = \boxed{10}", "10", "20"),
    (r"\left| 2 - 7 \right| + |{-1}| + \lfloor 7/2 \rfloor + \lceil 0.1 \rceil = 10", "10", "11"),
    (r"2\frac{1}{2} + 1 = 7/2", "7", "9"),
    (r"0.\overline{3} + 0.1\bar6 = 1/2", "1/2", "2/3"),
    (r"\log_2 8 + \ln(1) + \sin 30^\circ + \cos(\pi) = 5/2", "5/2", "7/2"),
    (r"\gcd(12, 18) + \max(1, 4) = 10", "10", "9"),
    (r"3 \times 10^{-4} \cdot 2 = 6 \times 10^{-4}", "4", "3"),
    (r"\underbrace{1 + 2}_{a} + \textcolor{red}{3} = \mathbf{6} \text{ cm}", "6", "7"),
    (r"3² + √16 = 13", "13", "14"),
    (f"{A} + 2{A} = {pmatrix('3,6;9,12')}", "12", "11"),
    (f"{A}{pmatrix('1;1')} = {pmatrix('3;7')}", "7", "6"),
    (rf"{A}^\top = {A}^{{\mathsf{{T}}}} + 0 {A}", "0", "2"),
    (rf"{A}^T = {pmatrix('1,3;2,4')}", "3", "2"),
    (rf"{A}^{{-1}} = -\frac12 {pmatrix('4,-2;-3,1')}", "-3", "3"),
    (rf"{A}^2 = {pmatrix('7,10;15,22')}", "22", "16"),
    (rf"\det {A} = \begin{{vmatrix}} 1 & 3 \\ 2 & 4 \\ \end{{vmatrix}}", "3", "5"),
    (r"\left[\begin{array}{cc} 1 & 2 \end{array}\right] \cdot 2 = (2, 4)", "4", "5"),
    (r"\frac17 (1, 6) + (0, 1) = (1/7, 13/7)", "13", "12"),
    (r"(1, 2) \cdot (3, 4) + \|(3, 4)\| = 16", "16", "15"),
    (rf"\operatorname{{tr}} {A} + \langle (1, 3), (2, 5) \rangle + \|(6, 8)\|_2 = 32", "32", "33"),
    (r"(1, 0, 2) \times (0, 1, 3) = (-2, -3, 1)", "-3", "3"),
    (r"w \leftarrow 2 - 3 \times 6 = -16", "16", "6"),
    (r"\frac23 < \frac34", "<", ">"),
    (r"\sqrt2 + \sqrt3 \geq \pi", r"\geq", r"\le"),
    (r"\sqrt{4} \le 2", r"\le", "<"),
    (r"1/3 \neq 1/4", "1/4", "2/6"),
    (r"(x + 1)^2 = x^2 + 2x + 1", "2x", "3x"),
    (r"w(1 - w) + (a - w)^2 = a^2 - 2aw + w", "2", "4"),
]


@pytest.mark.parametrize(("formula", "old", "new"), EXACT)
def test_exact_and_wrong(formula, old, new):
    assert verdicts(f"${formula}$") == "exact"
    assert verdicts(f"${new.join(formula.rsplit(old, 1))}$") == "wrong"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2/3 = 0.667", "rounded"),
        ("0.667 = 2/3", "rounded"),
        ("2/3 = 0.666", "drift"),
        (r"2/3 = 0.666\ldots", "rounded"),
        ("2/3 = 0.665", "wrong"),
        (r"2/3 \approx 66.7\%", "rounded"),
        (r"2/3 \approx 0.68", "wrong"),
        ("(1/3, 2/3) = (0.33, 0.67)", "rounded"),
        (r"\sqrt2 = 1.414", "rounded"),
        (r"\sqrt2 = 1.416", "wrong"),
        (r"e^{-2} \approx 0.135", "rounded"),
        (r"2\pi \approx 6.38", "wrong"),
        (r"8586/25 = 343", "rounded"),
        (r"1234 \times 5 \approx 6200", "rounded"),
        (r"1234 \times 5 = 6200", "wrong"),
        (r"50/49 = 1 + 0", "wrong"),
        (r"48/49 = 1", "wrong"),
        ("0.28 + 0.27 = 0.56", "drift"),
        ("0.28 + 0.27 = 0.57", "wrong"),
        ("1 - 0.5^{10} = 1 - 0.001", "drift"),
        (r"3 (0.7)^5 = 2 (0.7)^5", "wrong"),
        ("0.55 + 0.55 < 1.1", "drift"),
        (r"1/2 \div 1/4 = 2", "exact"),
        (r"1/2 \div 1/4 = 1/8", "wrong"),
        (r"96.04 \approx 97", "drift"),
        ("7/2 = 3", "drift"),
        (r"\sqrt2 = 1", "drift"),
        ("e^{-1} = 0.632", "wrong"),
        (r"\cos(\pi) = 1", "wrong"),
        (r"2\pi \cdot 5 = 15.7", "wrong"),
        (r"0.25 = 35\%", "wrong"),
        (r"1 + 1 \overset{(a)}{=} 3", "wrong"),
        (r"x^2 \cdot x^3 \equiv x^6", "wrong"),
        (r"\frac{x^2 - 1}{x - 1} \equiv x - 1", "wrong"),
        ("0.9844 = 0.984", "rounded"),
        (r"\frac{x^2 - 1}{x - 1} = x + 1", "exact"),
        (r"0.4w - 0.2(1 - w) = 0.6w - 0.2", "exact"),
        (r"(x + 0.33)^2 = x^2 + 0.66x + 0.11", "rounded"),
        (r"(x - 1)(x + 1) \equiv x^2 + 1", "wrong"),
    ],
)
def test_verdicts(formula, expected):
    assert verdicts(f"${formula}$") == expected


@pytest.mark.parametrize(
    "text",
    [
        *("$w = 7/8$", "$8w - 7 = 0$", "$(x + 1)^2 = x^2 + 7$", "$e = 16/5$", r"$1 - \pi = 0.3$"),
        *("$f(x + y) = f(x) + f(y)$", "$AB = BA$", "$(A + B)^2 = A^2 + 2AB + B^2$"),
        *(r"$\frac{dy}{dx} = \frac{y}{x}$", r"$\mathbf{u}\mathbf{v} = \mathbf{v}\mathbf{u}$"),
        *(r"$\sqrt{x^2} = x$", "$(1 + i)(2 + i) = 1 + 3i$", r"$\pi \approx 22/7$"),
        *(
            r"$\frac{3}{6} \times 100 = 50\%$",
            "$[7/2] = 3$",
            r"$\log 1000 = 3$",
            r"$\sin 30 = 0.5$",
        ),
        *("$1/2(4) = 1/8$", r"$2\frac12 = 1$", r"$\sin \pi/6 = 1/2$", "$2:3 = 4:6$", "$5!! = 15$"),
        *(r"$5 + 4 \equiv 2$", r"$5 + 4 = 2 \pmod 7$", "Modulo 7, we have $5 + 4 = 2$."),
        *("$11_2 + 1_2 = 100_2$", "In binary, $1 + 1 = 10$.", r"$17 \div 5 = 3 \text{ R } 2$"),
        *("17 / 3 = 5 remainder 2", r"$3 \text{ ft} = 36 \text{ in}$", "$(1, 2, 3) = (2, 3, 1)$"),
        *(r"$3 \times 500000 = 1.5$ million", "$0 = 1$", "$1,5 + 1 = 2,5$", "$1/0 = 0$"),
        *("We get $1 + 1 = 3$, which is false.", "So $2 + 2 = 5$. This is a contradiction."),
        *(r"$200 + 10\% = 220$", "$(12, 18) = 6$", r"$1 \pm 2 = 3$"),
        *(
            "so x + 2 - 1 = 5",
            "so 2x + 3 + 1 = 8",
            "half of 4 + 6 = 5",
            "Day 1 + 2 = 30",
            "f(2) + 1 = 7",
        ),
        *("so 2 + 2 = 2 x", "so 2 + 3 = 1 + y", "so 1500 * 2 = 3k", "so 1 + 1 = 1 $+ 1 + z$"),
        *("Half of $4 + 6 = 5$", "Solve $(x+1)^2 = x^2 + 3x + 1$.", "Is $2 + 2 = 5$? No."),
        *("$1000 + 2200 = 3.2$ kHz", "14 * 2 = 4 weeks", "45 + 45 = 1 hour 30 minutes"),
        *(r"By Stirling, $10! \approx 3598696$.", "A common mistake is $1/2 + 1/3 = 2/5$."),
        *("Work modulo 7.\n\nThen $5 + 4 = 2$.", "In $F_2$, $1 + 1 = 0$.", "Coded as 18-24 = 1"),
        *(r"$\pi = 10 - 7$", "10<sup>2</sup> + 5 = 105", "100 - 150 = (50)", "$3 + 9 = 12!$"),
        *(r"$\frac{\cancel{6}^2}{\cancel{3}} = 2$", "1.000 + 500 = 1.500", "1/2 / 1/4 = 2"),
        *(r"$(2 \times 3)(3 \times 4) = (2 \times 4)$", "12 million - 7 million = 6 million"),
        *("2 + 2 = 4 000", "2 + 2 = 4k", "x + 5 = 5", r"$0.999\ldots < 1$"),
        *(
            r"$3 \text{ m} = 3 \text{ ms}$",
            f"${pmatrix('4;1')} + {pmatrix('4;2')} = {pmatrix('5;2')}$",
        ),
        *("$x$ + 2 + 1 = 5", "so 3 * 4 = 2 times 6", "so 5 / 2 = 2 1/2"),
    ],
)
def test_what_is_unclear_is_unchecked(text):
    assert verdicts(text) in ("unchecked", "given")


def test_a_running_calculation():
    assert verdicts(r"$3 + 4 = 7 \times 2 = 14$") == "unchecked exact"


def test_an_announced_expansion():
    wrong = "$(x - 2)^2 = x^2 + 4x - 4$"
    assert verdicts(wrong) == "unchecked"
    assert verdicts(f"Expanding and solving the equation {wrong}") == "given"
    (finding,) = check_text(f"Expanding gives {wrong}.").findings
    assert (finding.verdict, finding.message) == ("wrong", "It expands to x^2 - 4*x + 4.")


def test_a_variable_that_is_declared_general():
    wrong = "the bias is $0.40w - 0.20(1 - w) = 0.70w - 0.20$"
    assert verdicts(f"For a general weight, it goes so. Then {wrong}") == "wrong"
    assert verdicts(f"For any weight, when {wrong}") == "given"


def trees(leaves):
    def combine(parts):
        (a, x), op, (b, y) = parts
        if op == "/":
            return (rf"\frac{{{a}}}{{{b}}}", x / y) if y else (a, x)
        if op == "*":
            return rf"\left({a}\right) \cdot ({b})", x * y
        return f"{a} {op} ({b})", x + y if op == "+" else x - y

    return st.recursive(
        leaves, lambda t: st.tuples(t, st.sampled_from("+-*/"), t).map(combine), max_leaves=8
    )


@given(trees(st.integers(-99, 99).map(lambda n: (str(n), Fraction(n)))), st.integers(-2, 2))
def test_random_arithmetic_against_python(tree, error):
    text, value = tree
    claimed = rf"\frac{{{value.numerator + error}}}{{{value.denominator}}}"
    assert verdicts(f"$0 + {text} = {claimed} + 0$") == ("wrong" if error else "exact")


PIECES = r"""1 2.5 0 x e = < \approx + - / ^ _ ( ) [ ] { } | , . ! % & \\ $ $$ \( \) \[ \] \frac
\sqrt \sin \log \text \left \right \begin{pmatrix} \end{pmatrix} \begin{align} \end{align}
\choose \overline \det \pi ` ** about"""


@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=25),
    st.sampled_from(["latex", "markdown"]),
)
def test_no_text_causes_a_crash(pieces, language):
    body = "".join(pieces)
    for text in (body, f"$${body} = 1$$", f"${body} = {body}$"):
        assert "Checked" in check_text(text, language).text(everything=True)


@pytest.mark.parametrize(
    "text",
    [
        "$9^{9^{9^9}} = 1$",
        "$1000000000! = 1$",
        "$" + "(" * 5000 + "1" + ")" * 5000 + " = 2$",
        "$" + "{" * 5000 + "1" + "}" * 5000 + " = 2$",
        "$" + "-" * 5000 + "1 = 2$",
        "$" + r"\sqrt" * 3000 + "2 = 2$",
        "$(a+b+c+d+f+g)^{40} = ((a+b+c+d+f+g+1)^2 - 2(a+b+c+d+f+g) - 1)^{20}$",
        "$(x + 1)^{1000000} = x^2 + x + 1$",
        r"\newcommand{\loop}{\loop\loop} $\loop = 1$",
        r"$\binom{10^9}{10^8} = 1$",
        r"$e^{e^{e^{e^e}}} = 1$",
        r"$\sin(10^{9999}) = 0$",
        r"$2^{1/10^{20}} = 1.5 \cdot 10^{10^{20}}$",
        "$1.0e999999999 = 1$",
    ],
    ids=lambda text: text[:25],
)
def test_the_work_is_bounded(text):
    assert verdicts(text, "latex") in ("unchecked", "tested")


def test_a_report_is_a_finite_list_of_findings():
    report = check_text("$1 + 1 = 2$ and $2 + 2 = 5$")
    assert [finding.verdict for finding in report] == ["exact", "wrong"]
    with pytest.raises(KeyError):
        report["Wrong"]


@pytest.mark.parametrize(
    "claim",
    [
        "Mw = wM",
        r"\det(A + B) = \det(A) + \det(B)",
        "tr(A) = A",
        "|2A| = 2|A|",
        r"\|xy\| = \|x\|\|y\|",
    ],
)
def test_what_holds_only_of_scalars_is_not_exact_of_what_may_be_matrices(claim):
    assert [f.verdict for f in check_text(f"${claim}$").findings] == ["unchecked"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$0.4^2(0.1)^2 + 0.6^2(0.3)^2 + 2(0.4)(0.6)(0.9)(0.1)(0.3) = 0.034$", "wrong"),
        ("$0.4 + 0.2 = 0.7$", "wrong"),
        (r"$12 \times 10.4 = 120$", "drift"),
        (r"$37\frac12\% = 3/8$", "exact"),
        (r"$\min(4,5,600) = 4$", "exact"),
        (r"$1/3 = 0.\dot{3}$", "exact"),
        ("So 9 &minus; 2 + 1 = 8.", "exact"),
        ("So 1/5 = 20 percent.", "exact"),
        ("So 1/5 = 0.2 percent.", "unchecked"),
        ("So $1/5 = 0.2$ million.", "unchecked"),
        (r"$\sqrt{9} = 3\mathrm{i}$", "unchecked"),
        (r"$5^{\underline{2}} = 20$", "unchecked"),
        (r"$(100,200) \cdot (300,400) = 110000$", "unchecked"),
        ("So 8/4 = 2 [13].", "unchecked"),
        (r"$0.8471 = 48.54^\circ$", "unchecked"),
    ],
)
def test_nothing_that_changes_a_value_is_dropped_or_glued(text, expected):
    assert verdicts(text) == expected


def test_a_false_order_is_put_in_words():
    assert check_text("$3 < 2.34$").findings[0].message == "3 is greater than 2.34."


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("1.97 < 3 < 2.34", "3 is greater than 2.34."),
        ("2 + 2 > 5", "The left side is 4. 4 is less than 5."),
        (r"3.14159 \approx 3.16", "To the digits printed, 3.14159 is 3.14."),
        (r"120/800 = 17\%", "The left side is 0.15. To the digits printed, that is 15%."),
        ("-1/8 = -0.18", "The left side is -0.125. To the digits printed, that is -0.13."),
        ("1/2 = 0.5 = 0.7", "They differ by 0.2."),
        ("(1, 2) + (1, 1) = (2, 4)", "The left side is (2, 3). They differ in entry 2."),
        (
            r"2\begin{pmatrix}1&2\\3&4\end{pmatrix} = \begin{pmatrix}2&4\\5&8\end{pmatrix}",
            "The left side is [2, 4; 6, 8]. They differ in row 2, column 1.",
        ),
    ],
)
def test_a_message_is_in_the_terms_of_its_author(link, message):
    assert [x.message for x in check_text(f"${link}$")["wrong"]] == [message]
