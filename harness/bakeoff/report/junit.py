"""A comparison as JUnit XML, which CI services show as tests: one for each cell."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bakeoff.analysis.comparison import Comparison, Verdict
from bakeoff.report.comparison import case_name, explanation
from bakeoff.report.document import printable


def junit(comparison: Comparison) -> str:
    """It has a failure exactly when the gate fails. An inconclusive cell is otherwise skipped."""
    suite = Element("testsuite", name="bakeoff compare", errors="0")
    for cell in comparison.cells:
        names = {"classname": printable(cell.backend), "name": printable(case_name(cell))}
        test = SubElement(suite, "testcase", names)
        text = printable(f"{cell.verdict}: {explanation(cell)}")
        if cell.fails(comparison.rules):
            SubElement(test, "failure", message=text, type=cell.verdict.value).text = text
        elif cell.verdict is Verdict.INCONCLUSIVE:
            SubElement(test, "skipped", message=text)
        else:
            SubElement(test, "system-out").text = text
    if comparison.empty and suite.find("*/failure") is None:
        test = SubElement(suite, "testcase", classname="bakeoff", name="something was compared")
        SubElement(test, "failure", message=comparison.empty)
    for count, path in (("tests", "*"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(count, str(len(suite.findall(path))))
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode") + "\n"
