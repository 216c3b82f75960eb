"""The page in real Chromium."""

import json
import re
import struct

import pytest
from report import made_up
from report.markup import parse

from whiteout.report import write_report

MARKUP = """"'></bdi></td></style><script>document.title = 'ran'</script><img src="missing.png"> {{ 7 * 7 }} &amp;"""

# The page's own policy forbids scripts, so a second page frames it and takes the measurements.
PROBE = """<!doctype html><iframe src="report.html" style="width: WIDTHpx; border: 0"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    styled: frames[0].getComputedStyle(all(".upright span")[0]).writingMode == "vertical-rl",
    marks: all("td.mark").length,
    narrowest_mark: Math.min(...all("td.mark").map((cell) => cell.offsetWidth)),
  });
};
</script>"""


@pytest.fixture
def written(tmp_path):
    def write(report):
        write_report(report, tmp_path)
        return tmp_path / "report.html"

    return write


def long_report():
    verdicts = ["cleared", "hidden", "leaking", "inconclusive", "not-detected"] * 12
    requests = [made_up.judged(verdict, name=f"Ada Example {n}") for n, verdict in enumerate(verdicts)]
    return made_up.report(*requests, made_up.disclosed(name="Unbroken" * 30), confidential=True)


def test_markup_in_any_field_stays_text(chromium, written):
    page = parse(chromium(written(made_up.saying(MARKUP)), "--dump-dom"))
    assert page.all("title")[0].text == "Confidential: Whiteout protect report"
    assert [element.tag for element in page.all()] == [
        element.tag for element in parse(written(made_up.saying("plain")).read_text()).all()
    ]
    assert page.by_id("verdicts").rows[0][1] == f"{MARKUP} {MARKUP}"
    attributes = [pair for element in page.all() for pair in element.attributes.items()]
    assert not [name for name, _ in attributes if name in ("src", "style") or name.startswith("on")]
    assert all(target.startswith("#") and page.by_id(target[1:]) for name, target in attributes if name == "href")
    assert not re.search(r"url\(|@import", page.all("style")[0].text)


def test_the_policy_stops_a_script_that_got_in(chromium, written):
    path = written(made_up.report())
    path.write_text(path.read_text().replace("<main>", "<script>document.title = 'ran'</script><main>"))
    assert parse(chromium(path, "--dump-dom")).all("title")[0].text == "Whiteout protect report"


@pytest.mark.parametrize("width", [390, 1000])
def test_a_long_sheet_fits_the_window(chromium, written, width):
    probe = written(long_report()).with_name("probe.html")
    probe.write_text(PROBE.replace("WIDTH", str(width)))
    measured = json.loads(parse(chromium(probe, "--allow-file-access-from-files", "--dump-dom")).all("pre")[0].text)
    assert measured.pop("narrowest_mark") >= 14
    assert measured == {"sideways": 0, "styled": True, "marks": 61 * 2 * 34}


def test_it_draws_and_prints(chromium, written, tmp_path):
    picture, printed = tmp_path / "page.png", tmp_path / "page.pdf"
    path = written(long_report())
    chromium(path, "--window-size=1200,900", f"--screenshot={picture}")
    assert struct.unpack(">I", picture.read_bytes()[16:20]) == (1200,)
    assert picture.stat().st_size > 30_000, "the page is blank"
    chromium(path, f"--print-to-pdf={printed}")
    assert 10 < len(re.findall(rb"/Type /Page\b", printed.read_bytes())) < 40
