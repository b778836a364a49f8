"""Makes workspaces of any size out of invented words, and times commands in them."""

import itertools
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from reqlens.model import UnitKind
from reqlens.trace.snapshot import Snapshot

FUNCTIONS_PER_FILE = 12
_LONG_AGO = (1e9, 1e9)  # files written just now would not be cached


class Words:
    """A few are common and most are rare, as in real text. Each topic has some of its own."""

    def __init__(self, seed: int = 0) -> None:
        self.chance = random.Random(seed)
        syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprtvz", "aiou")]
        self._words = ["".join(self.chance.choices(syllables, k=3)) + "k" for _ in range(8000)]
        self._weights = list(
            itertools.accumulate(1 / (rank + 8) for rank in range(len(self._words)))
        )

    def about(self, topic: int, count: int) -> list[str]:
        own = random.Random(topic).sample(self._words, 6)
        common = self.chance.choices(self._words, cum_weights=self._weights, k=count)
        return [self.chance.choice(own) if self.chance.random() < 0.3 else word for word in common]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder to make workspaces in. Its `cache` stands in for the user's, and starts empty."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        yield Path(folder)


def clone(repository: str | Path, root: Path) -> None:
    """A mirror may lack its largest files, which must not stop the checkout."""
    subprocess.run(["git", "clone", "-q", "--no-checkout", repository, root], check=True)
    subprocess.run(["git", "reset", "-q"], cwd=root, check=True)
    subprocess.run(["git", "checkout-index", "-aq"], cwd=root, capture_output=True, check=False)


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text, encoding="utf-8")
    os.utime(root / path, _LONG_AGO)


def generate(root: Path, requirements: int, functions: int, work_items: int) -> None:
    words = Words()
    for chapter in range(0, requirements, 50):
        numbers = range(chapter, min(chapter + 50, requirements))
        sections = (
            f"## REQ-{n}: {' '.join(words.about(n, 3))}\n{' '.join(words.about(n, 22))}.\n\n"
            for n in numbers
        )
        write(root, f"docs/requirements/chapter-{chapter}.md", "".join(sections))
    for file in range(functions // FUNCTIONS_PER_FILE):
        parts = []
        for number in range(FUNCTIONS_PER_FILE):
            topic = (file * 7 + number // 3) % requirements
            name, *used = words.about(topic, 25)
            body = "".join(
                f"    {a} = {b}.{c}_{d}()\n" for a, b, c, d in zip(*[iter(used)] * 4, strict=True)
            )
            marker = f"# Implements REQ-{topic}\n" * (words.chance.random() < 0.01)
            name = "test_" * (file % 5 == 4) + name
            parts.append(f"{marker}def {name}_{file}_{number}():\n{body}\n\n")
        write(
            root,
            f"{'tests' if file % 5 == 4 else 'src'}/part_{file // 40}/unit_{file}.py",
            "".join(parts),
        )
    for number in range(work_items):
        topic = int(words.chance.paretovariate(0.5)) % 300
        text = f"# {' '.join(words.about(topic, 6))}\n{' '.join(words.about(topic, 80))}\n"
        write(root, f"issues/WI-{number}.md", f"---\ntags: [area-{topic}]\n---\n{text}")


def results_for(snapshot: Snapshot, file: Path) -> Path:
    """JUnit XML in which every test case has passed."""
    suite = Element("testsuite")
    for test in (a for a in snapshot.catalog if a.unit_kind is UnitKind.TEST_CASE):
        owner, _, name = test.name.partition("(")[0].rpartition(".")
        SubElement(suite, "testcase", classname=owner, name=name, file=test.path)
    ElementTree(suite).write(file)
    return file


def timed(*command: str | Path, folder: Path) -> tuple[float, float]:
    """A command's seconds on the clock, and its peak memory in megabytes."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    # A check that finds faults ends with 1, but so does a crash.
    if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in complaint:
        raise RuntimeError(f"{command} failed in {folder}:\n{complaint}")
    return seconds, usage.ru_maxrss / 1024
