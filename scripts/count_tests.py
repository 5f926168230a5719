"""Prints the totals of the JUnit reports that are named as arguments."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in marks else "passed"


counts = Counter(
    outcome(case) for report in sys.argv[1:] for case in ElementTree.parse(report).iter("testcase")
)
print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))
