import copy
import json
import pickle
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse

import exactweights as ew
from exactweights.exact import linear
from exactweights.exact import sparse as elimination
from exactweights.qp import active_set, interior, systems
from exactweights.qp.guess import Guess
from exactweights.verify import InvalidCertificateError, TooMuchWorkError, verify
from tests import oracle

QP = ew.QuadraticProgram
small = st.integers(-2, 2)


@st.composite
def programs(draw):
    """Small whole numbers make ties, redundant rows and flat directions common."""
    n = draw(st.integers(1, 3))
    row = st.lists(small, min_size=n, max_size=n)
    X = np.array(draw(st.lists(row, max_size=2)), dtype=int).reshape(-1, n)
    G, A = draw(st.lists(row, max_size=3)), draw(st.lists(row, max_size=2))
    lb, ub = (
        draw(st.lists(st.sampled_from([None, None, x, 0]), min_size=n, max_size=n)) for x in (-1, 1)
    )
    h, b = [draw(small) for _ in G], [draw(st.sampled_from([0, 0, 1])) for _ in A]
    q = draw(st.one_of(row, st.just([0] * n)))
    return {"P": (X.T @ X).tolist(), "q": q, "G": G, "h": h, "A": A, "b": b, "lb": lb, "ub": ub}


def by_brute_force(P, q, G, h, A, b, lb, ub):
    limits = [*((r, None, x) for r, x in zip(G, h)), *((r, x, x) for r, x in zip(A, b))]
    return oracle.general(P, q, [*limits, *zip(np.identity(len(q), int).tolist(), lb, ub)])


def outcome(result):
    verify(result.certificate)
    verify(result.settled().certificate)
    least = [F(x.p, x.q) for x in result.least_norm()] if result.x else None
    return result.status, result.value, least, result.unique


@given(programs(), st.randoms(use_true_random=False))
def test_every_route_agrees_with_the_oracle(parts, draw):
    expected = by_brute_force(**parts)
    assert outcome(QP(**parts).solve()) == expected

    def wild(program):
        point = [
            program.bounds.clip(i, linear.ZERO + draw.randint(-2, 2)) for i in range(len(program))
        ]
        free = [i for i in range(len(point)) if draw.random() < 0.6]
        return Guess(point, free, [linear.ZERO + draw.randint(-2, 2) for _ in program.targets])

    for guess, fill in ((interior.guess, 200), (wild, draw.choice([0, 200]))):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(active_set, "INTERIOR_FROM", 1)
            patch.setattr(interior, "guess", guess)
            patch.setattr(elimination, "MAX_FILL", fill)
            patch.setattr(systems, "SPARSE_FROM", 1)
            patch.setattr(systems, "MOST_FILLED", draw.choice([0, 9]))
            patch.setattr(linear, "PRIME", draw.choice([2, linear.PRIME]))  # 2 misjudges ranks
            assert outcome(QP(**parts).solve()) == expected


def numbers_in(data, path=()):
    if isinstance(data, str):
        yield path
    elif isinstance(data, list | dict):
        for key in data if isinstance(data, dict) else range(len(data)):
            if key not in ("about", "name", "names", "status"):
                yield from numbers_in(data[key], (*path, key))


def stated_in(c):
    """The program of a certificate, for the oracle."""
    n = len(c["q"])
    P = [[F(0)] * n for _ in range(n)]
    for block in c["P"]:
        for i, row in zip(block["variables"], block["matrix"]):
            for j, x in zip(block["variables"], row):
                P[i][j] = F(x)
    rows = [
        [F(dict(zip(r["variables"], r["coefficients"])).get(j, 0)) for j in range(n)]
        for r in c["rows"]
    ]
    sides = [*((r["lower"], r["upper"]) for r in c["rows"]), *zip(c["lower"], c["upper"])]
    limits = zip([*rows, *np.identity(n, int).tolist()], sides)
    return P, [*map(F, c["q"])], [(r, *(x and F(x) for x in side)) for r, side in limits]


@settings(max_examples=100)
@given(programs(), st.randoms(use_true_random=False))
def test_an_altered_certificate_is_refused_unless_it_is_still_true(parts, draw):
    true = QP(**parts).solve().settled().certificate
    for path in draw.choices(list(numbers_in(true)), k=6):
        forged = place = copy.deepcopy(true)
        for key in path[:-1]:
            place = place[key]
        place[path[-1]] = str(F(place[path[-1]]) + draw.choice([-1, 1]))
        try:
            verify(forged)
        except InvalidCertificateError:
            continue
        status, value, least, unique = oracle.general(*stated_in(forged))
        assert forged["status"] == status
        if least:
            assert F(forged["value"]) - F(forged["constant"]) == value
            assert ([*map(F, forged["x"])], forged["unique"]) == (least, unique)


OPTIMAL = QP([[2, 0], [0, 0]], [0, 1], G=[[-1, -1]], h=[-2]).solve().certificate
INFEASIBLE = QP(None, [0], G=[[-1], [1]], h=[-1, 0]).solve().certificate
UNBOUNDED = QP([[1, 0], [0, 0]], [0, -1], G=[[1, -1]], h=[0]).solve().certificate


@pytest.mark.parametrize(
    ("forged", "message"),
    [
        (OPTIMAL | {"x": ["0", "0"]}, "breaks the row"),
        (OPTIMAL | {"x": ["1/2", "2"], "value": "9/4"}, "not optimal"),
        (OPTIMAL | {"value": "2"}, "value"),
        (OPTIMAL | {"multipliers": ["0"]}, "gradient"),
        (OPTIMAL | {"unique": True}, "no ties"),
        (OPTIMAL | {"P": OPTIMAL["P"] * 2}, "twice"),
        (INFEASIBLE | {"multipliers": ["0", "0"]}, "do not contradict"),
        (INFEASIBLE | {"multipliers": ["-1", "-2"]}, "do not cancel"),
        (INFEASIBLE | {"multipliers": ["1", "1"]}, "from no limit"),
        (INFEASIBLE | {"status": "optimal"}, "missing or unknown keys"),
        (UNBOUNDED | {"x": ["1", "0"]}, "breaks the row"),
        (UNBOUNDED | {"ray": ["0", "0"]}, "does not fall"),
        (UNBOUNDED | {"ray": ["-1", "1"]}, "curves"),
        (UNBOUNDED | {"upper": [None, "9"]}, "meets the bounds of variable 2"),
    ],
)
def test_each_part_of_the_evidence_is_needed(forged, message):
    with pytest.raises(InvalidCertificateError, match=message):
        verify(forged)


def test_a_small_file_cannot_demand_huge_work():
    n, forged = 200, ew.Problem(np.identity(200)).solve().certificate
    for i, j in zip(*np.triu_indices(n, 1)):
        forged["matrix"][i][j] = forged["matrix"][j][i] = f"1/{10**9 + n * int(i) + int(j)}"
    forged |= {
        "weights": ["1"] + ["0"] * (n - 1),
        "lower": ["0"] * n,
        "upper": ["1"] + ["0"] * (n - 1),
    }
    forged |= {"risk": "1", "multiplier": "0"}
    forged["bound_multipliers"] = [str(2 * F(x)) for x in forged["matrix"][0]]
    forged["lower"][0] = "1"
    with pytest.raises(TooMuchWorkError):
        verify(forged)


PORTFOLIO = {"A": [1, 1], "b": 1}


@pytest.mark.parametrize(
    ("program", "status", "x", "value", "unique"),
    [
        (QP.least_squares([[1, 1], [3, 2]], [2, 3], lb=0), "optimal", "0 8/5", "1/5", True),
        (
            QP.least_squares([[-1, -2, 2], [2, -2, -3]], [1, 2], lb=0),
            "optimal",
            "7 0 4",
            "0",
            False,
        ),
        (QP([[2, 0], [0, 2]], None, [[-1, 0], [1, 0]], [-1, 0]), "infeasible", None, None, None),
        (QP(np.identity(2), [1, 1], [[0, 0], [1, 0]], [-1, 1]), "infeasible", None, None, None),
        (QP([[1, 0], [0, 0]], [1, 0], [0, 0], 1, lb=-10, ub=10), "optimal", "-1 0", "-1/2", False),
        (QP(np.diag([2e-6, 2.5e-6]), [-0.05, -0.05]), "optimal", "25000 20000", "-1125", True),
        (QP(np.diag([2, 4]), [-2, 0], **PORTFOLIO, lb=0), "optimal", "1 0", "-1", True),
        (QP(1e12 * np.identity(2), **PORTFOLIO), "optimal", "1/2 1/2", "250000000000", True),
        (QP([[4, 1], [1, 2]], **PORTFOLIO), "optimal", "1/4 3/4", "7/8", True),
        (
            QP([[5, 4, 9], [4, 5, 4], [9, 4, 22]], A=[1] * 3, b=1, lb=0),
            "optimal",
            "1/2 1/2 0",
            "9/4",
            True,
        ),
        (QP([[1]], lb=2, ub=1), "infeasible", None, None, None),
    ],
)
def test_inputs_on_which_numeric_libraries_went_wrong(program, status, x, value, unique):
    expected = status, value and F(value), x and [*map(F, x.split())], unique
    assert outcome(program.solve()) == expected


def test_a_program_on_which_the_simplex_method_cycles():
    """Beale's."""
    G = [["1/4", -8, -1, 9], ["1/2", -12, "-1/2", 3], [0, 0, 1, 0]]
    assert QP(None, ["-3/4", 20, "-1/2", 6], G, [0, 0, 1], lb=0).solve().value == F(-5, 4)


@pytest.mark.parametrize("status", [0, 2, 3])
def test_a_large_sparse_linear_program_against_highs(status):
    source = np.random.default_rng(status)
    G = source.integers(-3, 4, (150, 120)) * (source.random((150, 120)) < 0.04)
    h, q = G @ source.integers(0, 2, 120) - 3 * (status == 2), source.integers(-5, 6, 120)
    G[:, 7], q[7], top = -abs(G[:, 7]), -1, None if status == 3 else 5
    theirs = optimize.linprog(q, G, h, bounds=(0, top))
    ours = QP(sparse.csc_matrix((120, 120)), q, sparse.csr_array(G), h, lb=0, ub=top).solve()
    assert (theirs.status, ours.status) == (
        status,
        {0: "optimal", 2: "infeasible", 3: "unbounded"}[status],
    )
    assert status or float(ours.value) == pytest.approx(theirs.fun, rel=1e-9)
    verify(ours.certificate)


def test_a_problem_of_qpsolvers():
    qpsolvers = pytest.importorskip("qpsolvers")
    problem = qpsolvers.Problem(
        2 * np.identity(2), np.array([-0.2, -4.0]), ub=np.array([np.inf, 1])
    )
    result = pickle.loads(pickle.dumps(QP(problem))).solve()
    assert (list(result.x), list(result.bound_multipliers)) == ([F(1, 10), 1], [0, -2])
    assert QP(problem, floats="binary").solve().x[0] == F(0.2) / 2


def test_labelled_parts_are_matched_by_name():
    P = pd.DataFrame(2 * np.identity(2), ["a", "b"], ["a", "b"])
    found = QP(
        P,
        {"b": -2, "a": 0},
        pd.DataFrame({"b": [1], "a": [0]}),
        ["1/2"],
        lb=pd.Series({"b": 0, "a": 3}),
    )
    assert (found.names, list(found.solve().x)) == (("a", "b"), [3, F(1, 2)])
    X, y = pd.DataFrame({"c": [1, 0]}, ["r", "s"]), pd.Series({"s": 9, "r": 2})
    assert list(QP.least_squares(X, y).solve().x) == [2]
    with pytest.raises(ew.InputError, match="labels of q"):
        QP(P, {"a": 1, "z": 2})


def test_an_honest_certificate_is_within_the_limit():
    assert verify(
        QP(None, np.ones(200), -np.identity(200), np.ones(200)).solve().settled().certificate
    )


def test_a_matrix_that_is_not_semidefinite_has_a_witness():
    P = np.array([[1, 0, 0], [0, 1, 2], [0, 2, 1]])
    with pytest.raises(ew.NotPositiveSemidefiniteError, match="not convex") as error:
        QP(P)
    assert error.value.witness @ P @ error.value.witness == error.value.value < 0


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"P": [[1, 1], [0, 1]]}, "symmetric"),
        ({"P": [[1, 1]]}, "square"),
        ({"P": [[1]], "q": [1, 2]}, "one for each variable"),
        ({"P": [[1]], "G": [[1]]}, "go together"),
        ({"P": [[1]], "A": [[1, 2]], "b": [1]}, "2 columns"),
        ({"P": [[1]], "lb": float("inf")}, "lb is inf"),
        ({"P": [[1]], "q": [float("nan")]}, "not a finite number"),
        ({"P": sparse.identity(10**6)}, "past the limit of 5,000"),
        ({"P": None}, "no objective"),
    ],
)
def test_bad_parts(parts, message):
    with pytest.raises(ew.InputError, match=message):
        QP(**parts)


QPS = """NAME demo
ROWS
 N  cost
 G  floor
 E  mix
COLUMNS
    a         cost               -.1   floor              1.0
    b c       floor                1   mix                  1
    d         mix                 -1   cost                 1
RHS
    rhs       cost                -4   floor                2
RANGES
    rng       floor                1   mix               -0.5
BOUNDS
 MI bnd       a
 UP bnd       b c             1e+30
QUADOBJ
    a         a                    2
    a         b c                  1
    b c       b c                  2
ENDATA
"""
# Here d >= b, so it pays 1 for b. With a + b = 2, the slopes 2a + b - 0.1 and a + 2b + 1 are equal.
SOLVED = {"status": "optimal", "x": ["31/20", "9/20", "9/20"], "value": "3039/400"}
FREE = "\n".join(
    " " * x.startswith(" ") + " ".join(x.replace("b c", "b").split()) for x in QPS.split("\n")
)
BOTH_HALVES = FREE.replace("QUADOBJ", "QMATRIX\n b a 1")


@pytest.mark.parametrize("text", [QPS, QPS.replace("\n", "\r\n"), FREE, BOTH_HALVES, FREE.lower()])
def test_qps(run, text):
    found = json.loads(
        run("solve p.qps --format json --certificate c.json", {"p.qps": text}).stdout
    )
    assert found | SOLVED == found
    assert run("verify c.json --problem p.qps").exit_code == 0
    other = run("verify c.json --problem p.qps", {"p.qps": text.replace("-.1", "-.2")})
    assert (other.exit_code, "q[0] is '-1/10' there" in other.stdout) == (1, True)


def test_a_maximum(run):
    text = "OBJSENSE\n MAX\nROWS\n N z\n L r\nCOLUMNS\n x z 3 r 2\nRHS\n r 1\nENDATA"
    found = json.loads(run("solve p.mps --format json", {"p.mps": text}).stdout)
    assert (found["value"], found["multipliers"]) == ("3/2", ["3/2"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("COLUMNS", "COLUMNS\n m 'MARKER' 'INTORG'", "integer variables"),
        ("MI bnd a", "BV bnd a", "integer variables"),
        ("MI bnd a", "UP bnd a -1", "read in two ways"),
        ("ENDATA", "", "cut short"),
        ("QUADOBJ", "ENDATA\nQUADOBJ", "more follows ENDATA"),
        ("RANGES", "LAZYCONS", "not supported"),
        ("ENDATA", " b a 1\nENDATA", "given twice"),
        ("QUADOBJ", "QMATRIX", "symmetric"),
        ("QUADOBJ", "QCMATRIX floor", "must be linear"),
        ("d mix", "d mux", "line 9: 'mux' is not among the ROWS"),
        ("-0.5", "x", "not a number"),
    ],
)
def test_bad_qps(run, old, new, message):
    result = run("solve p.qps", {"p.qps": FREE.replace(old, new)})
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("p.toml", "P = [[2]]\nq = [-1]\nub = [inf]", "optimal"),
        ("p.toml", "X = [[1], [1]]\ny = [0, 1]", "optimal"),
        ("p.json", '{"q": [1], "G": [[1], [-1]], "h": [0, -0.1]}', "infeasible"),
        ("p.json", '{"P": [[0]], "q": [1], "lb": [null]}', "unbounded"),
    ],
)
def test_any_decided_program_has_status_0(run, name, text, status):
    result = run(f"solve {name} --format json --certificate c.json", {name: text})
    found = json.loads(result.stdout)
    assert (result.exit_code, found["status"]) == (0, status)
    assert found["x"] == (["1/2"] if status == "optimal" else None)
    assert status in run(f"solve {name}").stdout
    assert run(f"verify c.json --problem {name}").exit_code == 0
    assert "options are for weights" in run(f"solve {name} --nonnegative").stderr
