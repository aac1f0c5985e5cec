import json
import subprocess
import sys
from pathlib import Path

import pytest

from exactweights.cli import output

FILES = {
    "m.csv": "a,b\n4,6\n6,10\n",
    "other.csv": "a,b\n4,6\n6,11\n",
    "renamed.csv": "b,a\n4,6\n6,10\n",
}


def test_json(run):
    answer = json.loads(run("solve m.csv --format json", FILES).stdout)
    expected = {"names": ["a", "b"], "weights": ["2", "-1"], "risk": "2", "unique": True}
    assert answer | expected == answer
    rules = json.loads(run("compare m.csv --format json").stdout)["rules"]
    assert {name: rule["risk"] for name, rule in rules.items()} == {
        "equal": "13/2",
        "best_single": "4",
        "inverse_variance": "260/49",
        "variance_only": "2",
        "nonnegative": "4",
        "optimal": "2",
    }


@pytest.mark.parametrize(
    ("solving", "verifying", "status", "message"),
    [
        ("", "", 0, "only optimum, with no bounds"),
        ("", "--problem m.csv", 0, "That is the problem in m.csv"),
        ("--nonnegative --ridge 1", "--problem m.csv --lower 0 --ridge 1", 0, "stated ridge"),
        ("", "--problem other.csv", 1, "M[1][1] is '10' there, but '11' here"),
        ("", "--problem renamed.csv", 1, "the names[0] is 'a'"),
        ("", "--problem m.csv --columns a", 1, "the number of members"),
        ("--nonnegative", "--problem m.csv", 1, "the lower bound of member 1"),
        ("", "--problem m.csv --upper 9", 1, "the upper bound of member 1"),
        ("--ridge 1", "--problem m.csv", 1, "the ridge"),
        ("", "--nonnegative", 2, "need --problem"),
    ],
)
def test_verify(run, solving, verifying, status, message):
    assert run(f"solve m.csv --certificate c.json {solving}", FILES).exit_code == 0
    result = run(f"verify c.json {verifying}")
    assert result.exit_code == status
    assert message in result.output


def test_an_altered_certificate_is_a_finding(run):
    run("solve m.csv --certificate c.json", FILES)
    altered = Path("c.json").read_text().replace('"risk": "2"', '"risk": "1"')
    result = run("verify c.json --format json", {"c.json": altered})
    assert (result.exit_code, json.loads(result.stdout)["valid"]) == (1, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve absent.csv", "absent.csv: cannot be read"),
        ("solve .", "cannot be read"),
        ("solve m.csv --certificate ./m.csv", "is an input file"),
        ("solve m.csv --certificate no/c.json", "there is no folder"),
        ("solve m.csv --certificate .", "not a regular file"),
        ("solve m.csv --lower 0.6", "cannot sum to one"),
        ("solve m.csv --lower 0,0,0", "3 entries"),
        ("solve m.csv --ridge some", "the ridge is 'some'"),
        ("verify m.csv", "not a certificate"),
    ],
)
def test_bad_usage(run, line, message):
    result = run(line, FILES)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_a_failed_write_keeps_the_old_file(run, monkeypatch):
    def full(path, *args, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    result = run("solve m.csv --certificate c.json", FILES | {"c.json": "old"})
    assert "No space left" in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES | {"c.json": "old"}


def test_the_witness_is_in_the_json(run):
    result = run("solve m.csv --format json", {"m.csv": "1,2\n2,1"})
    assert (result.exit_code, json.loads(result.stdout)["witness"]) == (2, ["1", "-1"])


def test_progress_goes_to_stderr(run, monkeypatch):
    quiet = run("solve m.csv", FILES)
    monkeypatch.setattr(output, "PATIENCE", 0)
    slow = run("solve m.csv")
    assert (quiet.stderr, slow.stdout) == ("", quiet.stdout)
    assert "solving exactly" in slow.stderr


def test_one_progress_bar_at_a_time(run, monkeypatch):
    monkeypatch.setattr(output, "PATIENCE", 0)
    progress = run("exam --topics stacking").stderr
    assert "drawing stacking" in progress
    assert "summed" not in progress


def test_names_cannot_steer_the_terminal(run):
    problem = json.dumps({"second_moment": [[1]], "names": ["a\x1b]0;x\x07\nb"]})
    assert "a ]0;x  b" in run("solve p.json", {"p.json": problem}).stdout


@pytest.mark.parametrize(("line", "slow"), [("--help", "numpy"), ("solve m.csv", "sympy")])
def test_slow_imports_are_avoided(run, line, slow):
    run("--version", FILES)
    command = [sys.executable, "-X", "importtime", "-m", "exactweights", *line.split()]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "click" in result.stderr
    assert f" {slow}\n" not in result.stderr
