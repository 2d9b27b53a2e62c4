"""junit.xml: each stage and each check as a test case, for CI systems to show."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, fromstring, indent, tostring

from mlkiln.report.manifest import Manifest
from mlkiln.report.run import Run

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def printable(text: str) -> str:
    """No escape lets XML or HTML hold control characters, or a file name that is not UTF-8."""
    return _NOT_IN_XML.sub("\ufffd", text)


def junit_xml(run: Run) -> str:
    root = Element("testsuites", name=run.manifest.recipe)
    seconds = {record.name: record.seconds for stage in run.stages for record, _ in stage.steps}
    root.extend([_stages(run), _checks(run.manifest, run.lock.plan.checks, seconds)])
    return _counted(root)


def junit_with_checks(text: str, manifest: Manifest) -> str:
    """After `verify`, which knows nothing of the stages."""
    root = fromstring(text)
    root[1:] = [_checks(manifest, (), {})]
    return _counted(root)


def _counted(root: Element) -> str:
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return printable(f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n')


def _stages(run: Run) -> Element:
    suite = Element("testsuite", name=f"{run.manifest.recipe}.build")
    for stage in run.stages:
        if stage.is_done:
            _case(suite, stage.name, sum(span.seconds for span in stage.runs))
    if error := run.manifest.error:
        unfinished = next((stage.name for stage in run.stages if not stage.is_done), "build")
        tag = "failure" if run.manifest.status == "failed" else "error"
        _note(_case(suite, unfinished, 0), tag, "\n".join([error.message, *error.suggestions]))
    return suite


def _checks(manifest: Manifest, planned: Iterable[str], seconds: dict[str, float]) -> Element:
    suite = Element("testsuite", name=f"{manifest.recipe}.checks")
    for check in manifest.checks:
        case = _case(suite, check.name, seconds.get(f"check-{check.name}", 0))
        if check.status != "passed":
            _note(case, "failure" if check.status == "failed" else "skipped", check.message)
    for name in () if manifest.checks else planned:
        _note(_case(suite, name, 0), "skipped", "the build ended before its checks")
    return suite


def _case(suite: Element, name: str, seconds: float) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time=f"{seconds:.3f}")


def _note(case: Element, tag: str, text: str) -> None:
    SubElement(case, tag, message=text.partition("\n")[0]).text = text
