import html
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import exactweights as ew
from tests.browser import needs_browser, reported_by

LONG = " + ".join(["1"] * 60)
TEXT = rf"""# Sums

Words alone, and {"unbroken" * 20}.

So $(a + b)^2 = a^2 + 2ab + b^2$, and 3 + 4 = 7.

$$ {LONG} = 61 $$

So $x^2 + {LONG} = z^5$.
"""
LOOK = """<body><iframe srcdoc="%s" style="width: %dpx; height: 700px; border: 0"></iframe><script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  const shown = query => all(query).filter(x => x.checkVisibility());
  const seen = {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    colours: new Set(all(".mark").map(x => getComputedStyle(x).backgroundColor)).size,
    raised: all("msup")[0].lastChild.getBoundingClientRect().bottom
      < all("msup")[0].firstChild.getBoundingClientRect().bottom,
    blocks: shown(".block").length,
  };
  all(".mark.exact")[0].click();
  seen.proof = shown("[popover]").map(x => x.innerText);
  seen.fits = shown("[popover]")[0].getBoundingClientRect().right <= frames[0].innerWidth;
  all("nav input:not(#show-wrong)").forEach(x => x.click());
  seen.filtered = shown(".block").map(x => x.className);
  document.body.textContent = JSON.stringify(seen);
};
</script></body>"""


@needs_browser
@pytest.mark.parametrize("width", [360, 1000])
def test_the_page_in_a_browser(tmp_path, width):
    seen = reported_by(LOOK % (html.escape(ew.check_text(TEXT).html()), width), tmp_path)
    (proof,) = seen.pop("proof")
    assert "Each side multiplies out to" in proof
    expected = {"overflow": 0, "colours": 3, "raised": True, "blocks": 5, "fits": True}
    assert seen == expected | {"filtered": ["block wrong"]}


@pytest.mark.parametrize("language", ["markdown", "latex", "rst"])
def test_the_author_s_text_stays_text(language):
    tag = "<img src=x onerror=alert(1)>"
    formulas = [
        rf"\text{{{tag}}}",
        r"\href{javascript:x}{y}",
        r"\style{color:red}{y}",
        r"\unicode{60}b",
    ]
    text = f"{tag} [a](b) ![a](b) {{{{ 7*7 }}}} \ue0000\ue001\n\n"
    text += "\n\n".join(f"So ${x} = 1$." for x in formulas)
    main = BeautifulSoup(ew.check_text(text, language).html(), "html.parser").main
    assert tag in main.get_text()
    assert "49" not in main.get_text()
    assert not main.select("img, a, script, [href], [src], [style], [onerror]")


def test_every_finding_is_on_the_page_with_the_coverage_of_its_file(run):
    files = {"a&b.md": TEXT, "c.tex": r"\label{$1+1=3$} \section{So $2+2=4$}", "d.typ": ""}
    for _ in range(2):  # the first report is no document of the second run
        assert run("check . --format html -o report.html", files).exit_code == 1
    page = BeautifulSoup(Path("report.html").read_text(encoding="utf-8"), "html.parser")
    assert len(page.select("[popover] .finding")) == len(ew.check(".").findings) == 6
    assert len(page.select("button.mark")) == 6
    table = page.select_one("#files").get_text(" ").split()
    assert " ".join(table).endswith("a&b.md 3 of 4 (75%) c.tex 2 of 2 (100%)")
    assert "Skipped (1)" in page.get_text()
