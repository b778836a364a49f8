"""Times every command, editor request and MCP tool on workspaces of three sizes. Linux only.

    python benchmarks/speed.py [REAL_REPOSITORY]...

Each column is one workspace. A real one is cloned first, and needs requirements and code.
"""

import os
import re
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import quantiles

import click

import options
import workspaces
from reqlens.service import deciding
from reqlens.service.learning import Learners
from reqlens.service.workspace import Workspace
from tables import print_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from agent import connected
from editor import Editor
from project import Project

SIZES = (("Small", 15, 400, 200), ("Usual", 140, 4000, 2000), ("Ten times", 1400, 40_000, 20_000))
DRAFT = "issues/draft.md"


class Timer:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.other: dict[str, str] = {}

    def __call__[**Arguments](
        self,
        step: str,
        job: Callable[Arguments, object],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> None:
        started = time.perf_counter()
        job(*arguments, **keywords)
        self.seconds[step].append(time.perf_counter() - started)

    def shown(self, step: str) -> str:
        times = self.seconds.get(step, [])
        seconds = quantiles(times, n=20, method="inclusive")[-1] if times[1:] else sum(times)
        return self.other.get(step) or (f"{1000 * seconds:,.0f}" if times else "")


def command_line(timer: Timer, project: Project) -> None:
    timer("`list`, cold", project.run, "list")
    timer("`links`, first with the history", project.run, "links")
    first = project.json("links", "--top", "1")[-1]  # an undecided pair, however unlikely
    ends = first["source"]["id"], first["target"]["id"]
    earlier = project.git("rev-list", "--first-parent", "--max-count=200", "HEAD").split()[-1]
    results = workspaces.results_for(project.snapshot(), project.root.parent / "junit.xml")
    commands: dict[str, list[str | Path]] = {
        "`list`": [], "`check`": [], "`check --results`": [results], "`links`": [],
        "`accept`": [*ends], "`undo`": [], "`reject`": [*ends], "`review`": [],
        "`report -o` HTML": ["../r.html"], "`report -o` xlsx": ["../r.xlsx"],
        "`report --since`": [earlier], "`impact`": [], "`impact --runner`": ["pytest", earlier],
        "`init --print`": [], "`eval links`": ["--budget", "0,10"],
    }  # fmt: skip
    if (project.root / "issues").exists():
        commands |= {"`tags`": [], "`eval tags`": ["--learner", "learned", "--mode", "frozen"]}
    for step, arguments in commands.items():
        command = "reqlens", *step.split("`")[1].split(), *arguments
        timer.seconds[step].append(workspaces.timed(*command, folder=project.root)[0])
    old = first["source"]["id"]
    timer("`rename`", project.run, "rename", old, f"{old}99999")
    project.run("rename", f"{old}99999", old)


def agent_tools(timer: Timer, project: Project, rounds: int) -> None:
    started = time.perf_counter()
    with connected(project) as agent:
        sheet = agent("candidates")
        timer.seconds["MCP, from the start to `candidates`"].append(time.perf_counter() - started)
        for _ in range(max(1, rounds // 4)):
            timer("MCP `candidates`", agent, "candidates")
        item, unit = (re.findall(rf"^{h} (\S+)", sheet, re.MULTILINE)[0] for h in ("#", "###"))
        path = unit.partition("::")[0]
        timer("MCP `context`", agent, "context", path=path)
        timer("MCP `read`", agent, "read", id=path)
        timer("MCP `propose`", agent.propose, item, path)
        for tool in ("status", "check", *["tags"] * (project.root / "issues").exists()):
            timer(f"MCP `{tool}`", agent, tool)
        timer("`accept --proposed`", project.run, "accept", "--proposed")
        project.write({path: (project.root / path).read_bytes() + b"\nedited\n"})
        timer("MCP `impact`, after an edit", agent, "impact")


def starting(timer: Timer, project: Project, step: str) -> Editor:
    started = time.perf_counter()
    editor = Editor(project)
    editor.command("next")
    timer.seconds[step].append(time.perf_counter() - started)
    return editor


def while_indexing(timer: Timer, project: Project, rounds: int) -> None:
    editor = Editor(project)
    for _ in range(rounds):
        timer("a request while indexing", editor.request, "workspace/symbol", query="zzz")
        time.sleep(0.05)
    editor.kill()


def editing(timer: Timer, editor: Editor, rounds: int, suffix: str = "") -> None:
    (link,) = editor.command("next")
    for turn in range(rounds):
        source, path = link["source"], link["target"]["path"]
        at = {"line": link["target"]["line"] - 1, "character": 4}
        editor.open(path)
        timer(f"lenses{suffix}", editor.lenses, path)
        timer(f"hover{suffix}", editor.hover, path, at)
        if not suffix:
            editor.open(source["path"])
            there = {"line": source["line"] - 1, "character": 4}
            timer("lenses of a document", editor.lenses, source["path"])
            timer("code actions", editor.actions, path, editor.texts[path].split("\n")[at["line"]])
            timer("definition", editor.ask, "definition", source["path"], there)
            everywhere = {"includeDeclaration": True}
            timer("references", editor.ask, "references", source["path"], there, context=everywhere)
            timer("symbols", editor.request, "workspace/symbol", query=source["id"][:6])
            cursor = editor.open(DRAFT, f"---\ntags: [‸]\n---\n{source['title']}")
            timer("tag completion", editor.completions, DRAFT, cursor)
            timer("side bar", editor.command, "overview")
            timer("a requirement's candidates", editor.command, "candidates")
        started = time.perf_counter()
        editor.command(
            "reject" if turn % 3 else "accept", source=source["id"], target=link["target"]["id"]
        )
        timer.seconds[f"a click{suffix}"].append(time.perf_counter() - started)
        (link,) = editor.command("next")
        timer.seconds[f"an answer to the next question{suffix}"].append(
            time.perf_counter() - started
        )
        if turn % 4 == 0:
            editor.texts[path] += f"\nextra_{turn}\n"
            editor.save(path)
            timer(f"a save to up to date{suffix}", editor.command, "status")


def saving_a_work_item(timer: Timer, editor: Editor, project: Project) -> None:
    items = sorted(project.root.glob("issues/WI-*.md"), key=lambda file: int(file.stem[3:]))
    for file in items[-100::20]:
        path = f"issues/{file.name}"
        editor.open(path)
        editor.texts[path] += "One more sentence.\n"
        editor.save(path)
        timer("the same for a recent work item", editor.command, "status")


def switching(timer: Timer, editor: Editor, project: Project) -> None:
    paths = [file.path for file in Workspace(project.root).snapshot.catalog.code.files[:1000]]
    project.commit().git("checkout", "-qb", "other")
    project.write(
        {path: (project.root / path).read_bytes() + b"\nother\n" for path in paths}
    ).commit()
    editor.changed_on_disk(*paths)
    editor.command("status")
    project.git("checkout", "-q", "-")
    editor.changed_on_disk(*paths)
    timer("switching up to 1,000 files", editor.command, "status")


def decide_many(project: Project, decisions: int) -> None:
    workspace = Workspace(project.root)
    suggestions = Learners().view(workspace.snapshot).suggestions
    assert suggestions
    likely = suggestions.strongest(2 * decisions)
    likely = likely[: len(likely) // 2]  # a small workspace must have questions left
    for start in range(0, len(likely), 500):
        batch = enumerate(likely[start : start + 500])
        deciding.decide(workspace, ((x.source, x.target, n % 3 == 0) for n, x in batch))


def resources(timer: Timer, editor: Editor, idle_seconds: int) -> None:
    def read(name: str) -> str:
        return Path(f"/proc/{editor.process.pid}/{name}").read_text()

    def ticks() -> int:
        return sum(map(int, read("stat").split()[13:15]))

    time.sleep(3 * idle_seconds)  # for the work that waits for a quiet moment
    before = ticks()
    time.sleep(idle_seconds)
    timer.other[f"CPU in {idle_seconds} idle seconds"] = (
        f"{1000 * (ticks() - before) / os.sysconf('SC_CLK_TCK'):.0f}"
    )
    timer.other["peak memory (MB)"] = (
        f"{int(re.findall(r'VmHWM:[^0-9]+([0-9]+)', read('status'))[0]) / 1024:.0f}"
    )


def measure(project: Project, rounds: int, decisions: int, idle_seconds: int) -> Timer:
    timer, cache = Timer(), project.root.parent / "cache"
    while_indexing(timer, project, rounds)
    shutil.rmtree(cache, ignore_errors=True)
    command_line(timer, project)
    shutil.rmtree(cache)
    time.sleep(idle_seconds)  # files that were written just now are not cached
    editor = starting(timer, project, "cold start to the first question")
    time.sleep(2 * idle_seconds)  # for the git history to be read
    editor.request("shutdown")
    editor = starting(timer, project, "warm start")
    timer("then until the learner is ready", editor.command, "candidates")
    time.sleep(idle_seconds)
    editing(timer, editor, rounds)
    saving_a_work_item(timer, editor, project)
    resources(timer, editor, idle_seconds)
    switching(timer, editor, project)
    editor.kill()
    agent_tools(timer, project, rounds)
    decide_many(project, decisions)
    editor = starting(timer, project, "warm start, many decisions")
    editing(timer, editor, rounds, ", many decisions")
    editor.kill()
    timer.seconds["`check`, many decisions"].append(
        workspaces.timed("reqlens", "check", folder=project.root)[0]
    )
    return timer


@click.command(help=__doc__)
@click.argument("real", metavar="[REAL_REPOSITORY]...", nargs=-1)
@click.option(
    "--size", "sizes", type=(str, int, int, int), multiple=True, default=SIZES,
    metavar="NAME REQUIREMENTS FUNCTIONS WORK_ITEMS",
    help="Generate this workspace instead of the usual three. May be repeated.",
)  # fmt: skip
@options.count("--rounds", 20, "How often each editor request is timed.")
@options.count("--decisions", 10_000, 'The most decisions in the rows for "many decisions".')
@options.count("--idle-seconds", 3, "How long the idle server is watched.")
def main(
    real: tuple[str, ...],
    sizes: tuple[tuple[str, int, int, int], ...],
    rounds: int,
    decisions: int,
    idle_seconds: int,
) -> None:
    timers = {}
    generated = {name: size for name, *size in sizes}
    for name in (*generated, *real):
        with workspaces.scratch() as scratch:
            project = Project(scratch / "workspace")
            if name in generated:
                workspaces.generate(project.root, *generated[name])
                project.commit()
            else:
                workspaces.clone(name, project.root)
            timers[name.removesuffix("/repo").rpartition("/")[2]] = measure(
                project, rounds, decisions, idle_seconds
            )
    steps = dict.fromkeys(step for t in timers.values() for step in (*t.seconds, *t.other))
    print_table(
        ["Milliseconds", *timers],
        ([step, *(t.shown(step) for t in timers.values())] for step in steps),
    )


if __name__ == "__main__":
    main()
