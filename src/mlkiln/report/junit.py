"""junit.xml: each stage and each check as a test case, for CI systems to show."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from mlkiln.report.manifest import Manifest
from mlkiln.report.run import Run

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def printable(text: str) -> str:
    """Replace control characters, and the bytes of a file name that is not UTF-8. No escape lets XML hold them."""
    return _NOT_IN_XML.sub("\ufffd", text)


def junit_xml(run: Run) -> str:
    root = Element("testsuites", name=run.manifest.recipe)
    seconds = {}
    for stage in run.stages:
        for record, _ in stage.steps:
            seconds[record.name] = record.seconds
    root.extend([_stages(run), _checks(run.manifest, run.lock.plan.checks, seconds)])
    return _counted(root)


def junit_with_checks(text: str, manifest: Manifest) -> str:
    """Replace the checks in a junit.xml and keep its stages, of which `verify` knows nothing."""
    root = fromstring(text)
    root[1:] = [_checks(manifest, (), {})]
    return _counted(root)


def _counted(root: Element) -> str:
    """Add the counts of tests and failures to each suite, and return the file's text."""
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    body = tostring(root, encoding="unicode")
    return printable(f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n')


def _stages(run: Run) -> Element:
    suite = Element("testsuite", name=f"{run.manifest.recipe}.build")
    for stage in run.stages:
        if stage.is_done:
            _case(suite, stage.name, sum(span.seconds for span in stage.runs))
    error = run.manifest.error
    if error:
        tag = "failure" if run.manifest.status == "failed" else "error"
        _note(_case(suite, _unfinished_stage(run), 0), tag, "\n".join([error.message, *error.suggestions]))
    return suite


def _unfinished_stage(run: Run) -> str:
    for stage in run.stages:
        if not stage.is_done:
            return stage.name
    return "build"


def _checks(manifest: Manifest, planned: Iterable[str], seconds: dict[str, float]) -> Element:
    suite = Element("testsuite", name=f"{manifest.recipe}.checks")
    for check in manifest.checks:
        case = _case(suite, check.name, seconds.get(f"check-{check.name}", 0))
        if check.status == "failed":
            _note(case, "failure", check.message)
        elif check.status != "passed":
            _note(case, "skipped", check.message)
    if not manifest.checks:
        for name in planned:
            _note(_case(suite, name, 0), "skipped", "the build ended before its checks")
    return suite


def _case(suite: Element, name: str, seconds: float) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time=f"{seconds:.3f}")


def _note(case: Element, tag: str, text: str) -> None:
    SubElement(case, tag, message=text.partition("\n")[0]).text = text
