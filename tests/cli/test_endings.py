"""Ctrl-C and a closed pipe, on real processes."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def start(line, folder):
    command = [sys.executable, "-m", "exactweights", *line.split()]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        command,
        cwd=folder,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        **pipes,
    )


def test_an_interrupt_leaves_no_half_written_file(tmp_path):
    (tmp_path / "w.json").write_text('{"names": ["a", "b"], "weights": ["1/3", "2/3"]}')
    (tmp_path / "t.csv").write_text("a,b\n" + "1.5,2.25\n" * 3_000_000)
    (tmp_path / "p.csv").write_text("old")
    with start("predict w.json t.csv -o p.csv", tmp_path) as process:
        assert b"combining" in process.stderr.readline()  # so it is writing
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip().endswith(b"Interrupted.")
        assert process.wait() == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p.csv", "t.csv", "w.json"]
    assert (tmp_path / "p.csv").read_text() == "old"


def test_a_closed_pipe_is_quiet(tmp_path):
    with start("vectors --only size", tmp_path) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
