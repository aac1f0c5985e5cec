"""Whole audits, with the solver in its own process."""

import functools
import json
import socket
import subprocess
import sys
import threading
from fractions import Fraction
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest

import exactweights as ew
from tests.audit import careful

STORED = Path(__file__).parent.parent / "stored"
CAREFUL = Path(careful.__file__).read_text()
UNRULY = """
import ctypes, os, sys, time, warnings
from careful import solve

def f(M):
    print("chatter")
    os.write(1, b"chatter from C")
    n, w = len(M), solve(M)
    if n == 2: M *= 2
    if n == 3: time.sleep(600)
    if n == 4: ctypes.string_at(0)
    if n == 5: sys.exit(0)
    if n == 6: input()
    if n == 7: warnings.warn("take care"); return w[::-1]
    return w
"""


def solver(body):
    return {"careful.py": CAREFUL, "s.py": f"from careful import *\ndef f(M):\n    return {body}\n"}


def pytest_on(name):
    """The exit status of a generated test, run where exactweights cannot be imported."""
    code = f"import sys, runpy; sys.modules['exactweights'] = None; runpy.run_path({name!r})"
    command = [sys.executable, "-B", "-c", code + "['test_optimal_weights']()"]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert outcome.returncode == 0 or "AssertionError" in outcome.stderr, outcome.stderr
    return outcome.returncode


def test_a_careful_solver_passes(run):
    result = run("audit careful.py:solve --pytest t.py", {"careful.py": CAREFUL})
    assert result.exit_code == 0
    assert "0 inaccurate, 0 failed, 0 wrong" in result.stdout
    assert not Path("t.py").exists()


def test_misbehaviour_costs_one_case(run):
    files = {"careful.py": CAREFUL, "unruly.py": UNRULY}
    result = run("audit unruly:f --only size/n? --timeout 1 --format json", files)
    cases = json.loads(result.stdout)["cases"]
    assert result.exit_code == 1
    assert [c["verdict"] for c in cases] == ["correct", *["failed"] * 5, "wrong", *["correct"] * 2]
    for case, cause in zip(
        cases[1:], ("changed its input", "hung", "crashed", "SystemExit", "EOF")
    ):
        assert cause in case["message"]
    assert cases[6]["warning"] == "UserWarning: take care"


def test_a_closure_from_python():
    ridge = 1e-9
    report = ew.audit.run(lambda M: careful.solve(M + ridge * np.eye(len(M))), only="small-units")
    assert not report.passed
    assert report["small-units/2^-4-pair"].verdict == "inaccurate"
    assert report.smallest.verdict == "wrong"
    with pytest.raises(ew.InputError, match="cannot import"):
        report.save_pytest("never.py")
    disguised = functools.wraps(careful.solve)(lambda M: M[0])
    with pytest.raises(ew.InputError, match="cannot import"):
        ew.audit.run(disguised, only="size/n2").save_pytest("never.py")
    lock = threading.Lock()
    with pytest.raises(ew.InputError, match="cannot be pickled"):
        ew.audit.run(lambda M: lock)


@pytest.mark.parametrize(
    ("body", "options", "size", "largest"),
    [
        ("rescaled(solve(M).clip(0))", "--nonnegative --only factor-model", 3, 20),
        ("solve(M).round(9)", "--only factor-model", 2, 4),
        ("solve(M) if len(M) < 12 else np.eye(len(M))[-1]", "--only size/n33", 12, 2),
        (
            "solve(M) + (np.linalg.matrix_rank(M) < len(M)) / 9",
            "--only duplicates --rtol 1e-4",
            2,
            1,
        ),
    ],
)
def test_a_shrunk_failure_is_a_test_that_passes_once_fixed(run, body, options, size, largest):
    Path("sub").mkdir()
    result = run(f"audit s.py:f {options} --pytest sub/t.py --format json", solver(body))
    M = np.array(json.loads(result.stdout)["smallest"]["matrix"])
    assert len(M) <= size
    assert np.abs(M).max() / np.abs(M[M != 0]).min() <= largest
    assert pytest_on("sub/t.py") == 1
    Path("s.py").write_text(solver(f"solve(M, {0 if 'nonneg' in options else '-np.inf'})")["s.py"])
    assert pytest_on("sub/t.py") == 0


def test_a_file_within_a_package(run):
    Path("src/pack").mkdir(parents=True)
    files = {"src/pack/__init__.py": "", "src/pack/parts.py": "def first(M): return M[0]"}
    files["src/pack/solver.py"] = "from .parts import first as f"
    assert run("audit src/pack/solver.py:f --only size/n2 --pytest t.py", files).exit_code == 1
    assert pytest_on("t.py") == 1


def test_an_adapter_is_quoted_in_the_test(run):
    assert run("audit numpy-pinv --only singular --pytest t.py").exit_code == 1
    assert pytest_on("t.py") == 1


def test_baselines(run):
    line = "audit s.py:f --only textbook"
    assert run(f"{line} --save-baseline b.json", solver("solve(M).round(12)")).exit_code == 1
    assert run(f"{line} --only size --baseline b.json").exit_code == 0
    better = run(f"{line} --baseline b.json", solver("solve(M) + 0"))
    assert better.exit_code == 0
    assert " 0 better" not in better.stdout
    worse = run(f"{line} --baseline b.json", solver("solve(M).round(7)"))
    assert worse.exit_code == 1
    assert "Worse: textbook/independent: inaccurate" in worse.stdout
    run("audit s.py:f --only size/n2 --save-baseline b.json")
    assert {"size/n2", "textbook/pair"} <= set(json.loads(Path("b.json").read_text())["cases"])
    added = run(
        "audit numpy-pinv --only textbook --only own --case m.csv --baseline b.json",
        {"m.csv": "1,0\n0,0"},
    )
    assert "Worse: own/m" in added.stdout
    assert "repeat its options" in run(f"{line} --baseline b.json --nonnegative").stderr


def test_a_stored_baseline_still_opens():
    stored = STORED / "v1-baseline.json"
    report = ew.audit.run("numpy-pinv", only=["textbook", "singular"], baseline=stored)
    assert report.passed
    assert report.changes.new == report.changes.absent == ()


def test_own_cases(run):
    Path("mine").mkdir()
    files = {"mine/a.csv": "1;0\n0;0\n", "mine/b.toml": "covariance = [[0.1, 0], [0, 0.3]]"}
    cases = json.loads(run("audit numpy-pinv --case mine --only own --format json", files).stdout)
    assert [(c["name"], c["verdict"]) for c in cases["cases"]] == [
        ("own/a", "wrong"),
        ("own/b", "correct"),
    ]
    hopeless = ew.audit.run("numpy-solve", own={"x": np.diag([1, 1e-20, 1e-20])}, only="own")
    assert "Doubles cannot determine the weights of own/x" in str(hopeless)


def test_vectors_round_trip(run):
    vectors = json.loads(run("vectors --nonnegative --upper 0.5").stdout)
    answers = {}
    for case in vectors["cases"]:
        M = np.array([list(map(float.fromhex, row)) for row in case["matrix_hex"]])
        assert [list(map(Fraction, row)) for row in case["matrix"]] == M.tolist()
        optimum = list(map(float.fromhex, case["optimum_hex"]))
        assert optimum == [float(Fraction(x)) for x in case["optimum"]]
        w = careful.solve(M, 0, 0.5)
        flat = np.array([list(map(float.fromhex, v)) for v in case["flat_directions_hex"]])
        error = w - optimum if case["unique"] else w - optimum - flat.T @ flat @ (w - optimum)
        assert np.linalg.norm(error) <= case["tolerances"]["distance"]
        answers[case["name"]] = list(map(float.hex, w)) if len(answers) % 2 else w.tolist()
    results = {"lower": vectors["lower"], "upper": vectors["upper"], "answers": answers}
    assert run("audit --results r.json", {"r.json": json.dumps(results)}).exit_code == 0

    answers |= {"size/n2": {"error": "gave up"}, "size/n3": [None, 0, 1], "size/n4": [1, 0, 0, 0]}
    del answers["size/n5"]
    result = run("audit --results r.json --all", {"r.json": json.dumps(results)})
    assert result.exit_code == 1
    for said in ("reported 'gave up'", "returned nan", "n4: wrong", "gave no answer"):
        assert said in result.stdout
    assert "leave out the bounds" in run("audit --results r.json --lower 0.1").stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("audit", "either a SOLVER or --results"),
        ("audit numpy_solve", "did you mean numpy-solve"),
        ("audit missing.py:f", "no Python file"),
        ("audit s.py:g", "has no attribute 'g'"),
        ("audit s.py:EPS", "not a function"),
        ("audit broken.py:f", "ZeroDivisionError"),
        ("audit numpy-solve --nonnegative", "takes no bounds"),
        ("audit s.py:f --only nothing", "the families are textbook"),
        ("audit s.py:f --lower 2", "widen the bounds"),
        ("audit s.py:f --rtol 2", "from 0 up to 1"),
        ("audit s.py:f --timeout nan", "give seconds"),
        ("audit s.py:f --pytest s.py", "is an input file"),
        ("audit s:f --pytest s.py", "exists already"),
        ("audit s.py:f --only size --save-baseline x.json", "no baseline of ours"),
        ("vectors -o careful.py", "not what this writes"),
        ("audit s.py:f --baseline x.json", "no baseline of ours"),
        ("audit --results x.json", "no case is named 'x'"),
        ("audit --results comma.json", "holds '0,8'"),
    ],
)
def test_bad_usage(run, line, said):
    files = solver("solve(M)") | {"broken.py": "1/0", "x.json": '{"answers": {"x": [1]}}'}
    result = run(line, files | {"comma.json": '{"answers": {"size/n2": ["0,8", "0,2"]}}'})
    assert result.exit_code == 2
    assert said in result.stderr


def test_a_missing_extra_gives_its_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "skfolio", None)
    assert 'pip install ".[skfolio]"' in run("audit skfolio").stderr


def test_pytest_loads_nothing_of_ours():
    assert {entry.group for entry in distribution("exactweights").entry_points} == {
        "console_scripts"
    }


HANGING = """
import os, socket, time
os.getppid = lambda parent=os.getppid(): parent  # as on Windows, where it never changes
def solve(M):
    alive = socket.create_connection(("127.0.0.1", {port}))
    time.sleep(60)
"""


def test_a_solver_ends_with_an_audit_that_is_killed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        (tmp_path / "s.py").write_text(HANGING.format(port=server.getsockname()[1]))
        command = [sys.executable, "-m", "exactweights", "audit", "s.py:solve", "--timeout", "60"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
            solver, _ = server.accept()
            process.kill()
    with solver:
        solver.settimeout(20)
        assert solver.recv(1) == b""
