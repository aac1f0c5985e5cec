"""Writing files and documents, whatever the platform."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")


def command(line, **options):
    arguments = [sys.executable, "-m", "exactweights", *line.split()]
    return subprocess.run(arguments, capture_output=True, **options)


def test_standard_input_is_not_overwritten(run):
    Path("t.csv").write_text("1,0\n0,4")
    with open("t.csv") as file:
        assert b"is an input file" in command("solve - --certificate t.csv", stdin=file).stderr
    assert Path("t.csv").read_text() == "1,0\n0,4"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, None])
def test_a_replaced_file_keeps_its_mode_and_a_new_one_gets_the_usual(run, mode):
    run("--version", {"t.csv": "1,0\n0,4"} | ({"c.json": "old"} if mode else {}))
    if mode:
        os.chmod("c.json", mode)
    assert run("solve t.csv --certificate c.json").exit_code == 0
    assert os.stat("c.json").st_mode & 0o777 == (mode or os.stat("t.csv").st_mode & 0o777)


@pytest.mark.parametrize("line", ["key t.csv --format latex", "key t.csv", "predict w.json n.csv"])
def test_redirected_documents_are_utf_8(run, line):
    files = {"t.csv": "forêt,b\n1,0\n0,4", "n.csv": "x,a\nforêt,1"}
    run("--version", files | {"w.json": '{"names": ["a"], "weights": [1]}'})
    result = command(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "forêt".encode() in result.stdout
