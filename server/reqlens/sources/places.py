"""What a file's path says about it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reqlens.model import Kind

_WORDS_BY_KIND = {
    Kind.USE_CASE: "usecases usecase uc ucs userstories",
    Kind.WORK_ITEM: "issues tasks backlog workitems tickets bugs stories todo",
    Kind.REQUIREMENT: "requirements requirement reqs req srs",
}
_KIND_BY_FOLDER = {word: kind for kind, words in _WORDS_BY_KIND.items() for word in words.split()}
_SPECIFICATION = re.compile(r"(?<!f)req(?!ue)|spec(?!t|ial|ies)|srs|use.?case", re.IGNORECASE)
_REQUIREMENTS = re.compile(
    r"requirement|anforderung|(?:lasten|pflichten)heft|(?<![a-z])(?:reqs?|s[wy]?rs|urs)(?![a-z])",
    re.IGNORECASE,
)
_MATRIX = re.compile(r"trace(?:s|ability)?(?![a-z])|matrix|coverage|rtm(?![a-z])", re.IGNORECASE)
_GUIDE = re.compile(r"guide|how.?to|tutorial|runbook|faq|conventions", re.IGNORECASE)
_TEST_FOLDERS = frozenset({"test", "tests", "testing", "unittest", "unittests", "e2e", "testcases"})
_IN_A_SUITE = re.compile(r"(?:^|/)tests[-_][^/]*/[^/]+/")
_FIXTURE_FOLDERS = frozenset({"fixture", "fixtures", "testdata", "testfixtures", "snapshots"})
_FIXTURE_PATH = re.compile(r"(?:^|/)(?:src/test/resources/|tests?/fixtures[-_][^/]*/)")
_COPY_FOLDERS = frozenset({"archive", "archived", "deprecated", "generated", "obsolete", "old"})
_TEMPLATE_FOLDERS = frozenset({"template", "templates"})
_TEMPLATE_FILE = re.compile(r"(?:^|[._-])template\.|^_?template[._-]", re.IGNORECASE)
_SITE_FOLDERS = frozenset({"docs", "doc", "blog", "posts", "content", "website", "site", "pages"})
_FRONT_PAGES = frozenset("""
    readme index changelog contributing license history glossary rtm traceabilitymatrix
""".split())  # fmt: skip


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def ends_of(path: str) -> Iterator[str]:
    """`a/b/c`, `b/c` and `c`."""
    while path:
        yield path
        path = path.partition("/")[2]


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    name = file_name(path)
    return name.rpartition(".")[0] or name


def suffix(path: str) -> str:
    head, _, tail = file_name(path).rpartition(".")
    return f".{tail.lower()}" if head else ""


@lru_cache(maxsize=4096)
def _plain_names(folder: str) -> tuple[str, ...]:
    return tuple(map(_plain_name, folder.split("/")))


@lru_cache(maxsize=4096)
def _plain_name(name: str) -> str:
    return re.sub(r"[\W_\d]*[\W_]", "", name).lower()


def folders(path: str) -> tuple[str, ...]:
    """The folders above a file, without case or punctuation: `Use-Cases` is `usecases`."""
    return _plain_names(folder_of(path))


def kind_of_folder(path: str) -> Kind | None:
    nearest_first = reversed(folders(path))
    return next((_KIND_BY_FOLDER[name] for name in nearest_first if name in _KIND_BY_FOLDER), None)


def kind_of_list(path: str) -> Kind | None:
    """A file of many items may be named as their folder would be: `tasks.md`."""
    name = _plain_name(stem(path))
    return _KIND_BY_FOLDER.get(name) or _KIND_BY_FOLDER.get(f"{name}s")


def sounds_like_specification(path: str) -> bool:
    return bool(_SPECIFICATION.search(path))


def names_requirements(path: str) -> bool:
    """Surer than sounding like a specification, which every data sheet does."""
    return bool(_REQUIREMENTS.search(stem(path))) or kind_of_folder(path) is Kind.REQUIREMENT


def sounds_like_guide(path: str) -> bool:
    return bool(_GUIDE.search(stem(path)))


def sounds_like_matrix(name: str) -> bool:
    return bool(_MATRIX.search(name))


def in_test_folder(path: str) -> bool:
    return not _TEST_FOLDERS.isdisjoint(folders(path)) or bool(_IN_A_SUITE.search(path))


def is_test_folder(name: str) -> bool:
    return name.lower() in _TEST_FOLDERS


def is_fixture(path: str) -> bool:
    return not _FIXTURE_FOLDERS.isdisjoint(folders(path)) or bool(_FIXTURE_PATH.search(path))


def may_be_a_copy(path: str) -> bool:
    return not _COPY_FOLDERS.isdisjoint(folders(path)) or sounds_like_matrix(file_name(path))


def is_template(path: str) -> bool:
    """A work item may be called `fix-template.md`, so in a tracker only the bare name counts."""
    if kind_of_folder(path) is Kind.WORK_ITEM and re.search(r"\d", file_name(path)):
        return False
    in_folder = not _TEMPLATE_FOLDERS.isdisjoint(folders(path))
    return in_folder or bool(_TEMPLATE_FILE.search(file_name(path)))


def is_web_page(path: str) -> bool:
    return not _SITE_FOLDERS.isdisjoint(folders(path))


def is_front_page(path: str) -> bool:
    return re.sub(r"[\W_]", "", stem(path)).lower() in _FRONT_PAGES
