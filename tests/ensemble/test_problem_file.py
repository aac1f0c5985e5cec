import json
from fractions import Fraction as F

import pytest


@pytest.mark.parametrize(
    ("name", "text", "options", "weights"),
    [
        ("p.toml", 'covariance = [[1, 0], [0, "1/4"]]\nbias = [0.2, -0.1]', "", "14/67 53/67"),
        ("p.json", '{"Second_Moment": [[1.04], [-2e-2, 0.26]]}', "", "14/67 53/67"),
        ("p", "correlation = [[1, 0.25], [0.25, 1]]\rsd = [1, 2]", "", "7/8 1/8"),
        ("p.txt", '{"residuals": [[1, 0], [0, 2]], "lower": null}', "", "4/5 1/5"),
        ("p.toml", "second_moment = [[4, 6], [6, 10]]\nnonnegative = true", "", "1 0"),
        ("p.toml", "second_moment = [[4, 6], [6, 10]]\nlower = [-inf, -0.5]", "", "3/2 -1/2"),
        ("p.toml", "second_moment = [[4, 6], [6, 10]]\nlower = 0", "--lower -1/4", "5/4 -1/4"),
        ("p.toml", "second_moment = [[4, 6], [6, 10]]", "--upper 1/3,inf", "1/3 2/3"),
        ("p.toml", "second_moment = [[1e-400, 0], [0, 4_0.0e-401]]", "", "4/5 1/5"),
        ("p.toml", "second_moment = [[0, 0], [0, 3]]", "--ridge 1", "4/5 1/5"),
        (
            "p.toml",
            'names = ["a", "b", "c"]\ncovariance = [[1], [0, 1], [0, 0, 1]]\n'
            "bias = [0, 5, 1]\nupper = {a = 0.6}",
            "--columns c,a",
            "2/5 3/5",
        ),
    ],
)
def test_problems(run, name, text, options, weights):
    result = run(f"solve {name} --format json {options}", {name: text})
    assert json.loads(result.stdout)["weights"] == weights.split()


@pytest.mark.parametrize(
    ("name", "form"),
    [("p.toml", "second_moment = [[%s]]"), ("p.json", '{"second_moment": [[%s]]}')],
)
def test_decimals_are_exact(run, name, form):
    digits = "0.1000000000000000000000000000001"
    result = run(f"solve {name} --format json", {name: form % digits})
    assert F(json.loads(result.stdout)["risk"]) == F(digits)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.toml", "covarience = [[1]]", "did you mean covariance?"),
        ("p.toml", "covariance = [[1]]\nzzz = 1", "unknown key 'zzz'; use one of"),
        ("p.toml", "covariance = [[1]]\nresiduals = [[1]]", "both covariance and residuals"),
        ("p.toml", "names = []", "no matrix is given"),
        ("p.toml", "correlation = [[1]]", "sd"),
        ("p.toml", "second_moment = [[1]]\nbias = [1]", "includes the bias already"),
        ("p.toml", "covariance = [[1/3]]", "line 1"),
        ("p.toml", "covariance = [[nan]]", "covariance[0, 0] is 'nan'"),
        ("p.toml", "covariance = [[1e999999999]]", "past the limit"),
        ("p.toml", "covariance = [[2026-01-01]]", "covariance[0, 0] is datetime"),
        ("p.toml", "covariance = 3", "not a matrix"),
        ("p.toml", "covariance = " + "[" * 5000, "nested too deeply"),
        ("p.json", "[" * 100_000, "nested too deeply"),
        ("p.json", "[[1]]", "the JSON must be an object"),
        ("p.json", '{"covariance": [[1]], "covariance": [[2]]}', "given twice"),
        ("p.json", '{"covariance": [[1]], "nonnegative": "false"}', "true or false"),
        ("p.json", '{"covariance": [[true]]}', "is True"),
    ],
    ids=lambda x: x[:30],
)
def test_refusals_name_the_cause(run, name, text, message):
    result = run(f"solve {name}", {name: text})
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"Error: {name}: ")
    assert message in result.stderr
