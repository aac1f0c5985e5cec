import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from exactweights.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in a scratch folder, after writing any files given as {name: content}."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, files=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(main, line, catch_exceptions=False)

    return invoke
