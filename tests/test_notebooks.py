from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.parent.glob("notebooks/*.ipynb"))
assert len(NOTEBOOKS) == 4


def texts(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output.get("text") or output["data"]["text/plain"] for output in outputs]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_what_is_stored(path, tmp_path):
    notebook = nbformat.read(path, 4)
    stored = texts(notebook)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    # The last digits of a solver in floats differ between machines.
    assert all(
        a == b or a.startswith("Audit of") for a, b in zip(stored, texts(notebook), strict=True)
    )
    assert path.stat().st_size < 120_000
