import random
import re
import time
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from mlkiln.report import charts
from mlkiln.report.jobs import Job

MARKUP = """</pre></title><script>alert(1)</script><img src="x" onerror='y'>]]>{{ 7 * 7 }}&amp;"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def compiled(bench, rows):
    bench.stage("compile", "true")
    now = time.time()
    lines = (f"{now + start}\t{seconds}\t{peak}\t0\tmiss\t{name}\n" for start, seconds, peak, name in rows)
    bench.tree.compile_records.write_text("".join(lines))


def test_text_from_recipes_and_logs_stays_text(bench):
    plan = bench.lock.plan
    settings = plan.settings.model_copy(update={"env": {"A": MARKUP}, "warnings": (MARKUP,)})
    bench.replan(settings=settings, choice=plan.choice.model_copy(update={"reasons": (MARKUP,)}))
    compiled(bench, [(0, 1, 10**8, MARKUP)])
    bench.finish(checks=[("imports", "failed", MARKUP + "\x1b\x00")])
    page = Page(bench.out / "report.html")
    assert page.text.count(MARKUP) == 6  # the reason, warning, variable and check; the file's bar and row
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert ElementTree.parse(bench.out / "junit.xml").find(".//failure").text == MARKUP + "\ufffd\ufffd"


def test_thousands_of_files_make_a_small_page_with_the_slowest_first(bench):
    draw = random.Random(1)
    rows = [(n * 5, draw.uniform(1, 40), 4 * 10**8, f"CMakeFiles/lib{n % 7}.dir/{n}.cpp.o") for n in range(2500)]
    compiled(bench, [*rows, (100, 400, 3 * 10**9, "a/CMakeFiles/gpu.dir/__/slow.cu.o")])
    bench.finish()
    page = Page(bench.out / "report.html")
    assert re.search(r"Slowest files\s+FileTargetTimePeak memory\s+slow.cu\s+gpu\s+6 min 40 s\s+3.0 GB", page.text)
    assert page.tags.count("rect") > 2500
    assert (bench.out / "report.html").stat().st_size < 600_000


def test_a_pause_between_runs_is_cut_from_the_axis():
    axis = charts.Axis([(100, 130), (110, 160), (90000, 90040)])
    assert (axis.seconds, axis.pauses) == (100, [600])
    assert [axis.x(moment) for moment in (100, 160, 90000, 90040)] == [0, 600, 600, 1000]


def test_memory_is_the_sum_of_the_jobs_that_overlap():
    jobs = [Job("a", "cxx", 0, 10, 300), Job("b", "cxx", 5, 10, 400), Job("c", "cxx", 10, 10, 200)]
    axis = charts.Axis((job.started, job.ended) for job in jobs)
    assert charts.memory(jobs, axis).peak == 700
    assert [bar.row for bar in charts.job_bars(jobs, axis)] == [0, 1, 0]


@pytest.mark.toolchain
def test_a_real_report_has_decisions_checks_compiles_and_links(hello):
    text = Page(hello.out / "report.html").text
    for expected in ("CUDA 12.4 was asked for", "computes-on-the-gpu", "Memory over time", "kernel.cu", "libhello.so"):
        assert expected in text
