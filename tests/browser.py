"""Run a page in Chromium."""

import json
import os
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(not BROWSER, reason="needs Chromium")


def reported_by(page, folder):
    """The JSON that the page's script puts in place of its body."""
    (folder / "page.html").write_text(page, encoding="utf-8")
    flags = "headless disable-gpu no-first-run dump-dom"
    flags += " disable-background-networking disable-component-update"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [*(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder}/profile"]
    command = [BROWSER, *options, (folder / "page.html").as_uri()]
    dump = subprocess.run(command, capture_output=True, timeout=60)
    return json.loads(BeautifulSoup(dump.stdout.decode(), "html.parser").body.get_text())
