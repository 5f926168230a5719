"""Fails each test in which the checker finds an error. `lockstep check -- pytest` loads this."""

from __future__ import annotations

import sys
from collections.abc import Generator
from ctypes import c_char_p
from typing import Any

import pytest


@pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    tools = sys.modules.get("lockstep_clients.tools")  # Not until a client is imported.
    if tools and (errors := tools.in_tool("takeErrors", c_char_p)()):
        if report.failed:
            report.sections.append(("lockstep check", errors.decode(errors="replace")))
        else:
            report.outcome, report.longrepr = "failed", errors.decode(errors="replace")
