"""The report as one HTML page. Its script puts users' text into the page only as text."""

import base64
import hashlib
import re
from datetime import UTC, datetime
from html import escape
from importlib.resources import files
from string import Template

import msgspec

import reqlens
from reqlens.report import page_data
from reqlens.report.data import Report

_MODULES = (
    "dom", "address", "model", "summary", "links", "chain", "artifact", "listing", "tabs", "record",
    "main",
)  # fmt: skip
"""Each after those that it imports. They are joined into one scope."""
_MODULE_SYNTAX = re.compile(r"^import .*;\n|^export ", re.MULTILINE)


def as_html(report: Report) -> bytes:
    def source(name: str) -> str:
        return files("reqlens.report").joinpath("web", name).read_text("utf-8")

    script = "".join(_MODULE_SYNTAX.sub("", source(f"{name}.js")) for name in _MODULES)
    made = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC by reqlens {reqlens.__version__}"
    page = Template(source("page.html")).substitute(
        project=escape(report.project),
        commit=escape(report.commit),
        made=made,
        style=source("page.css") + Template(source("print.css")).substitute(commit=report.commit),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=msgspec.json.encode(page_data.of(report)).decode().replace("<", "\\u003c"),
    )
    return page.encode()
