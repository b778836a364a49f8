"""What the server costs in a folder of code that has nothing to trace. Linux only.

    python benchmarks/unused.py [FOLDER]

The default is Python's standard library.
"""

import os
import sys
import sysconfig
import time
from pathlib import Path

import click

import workspaces
from tables import print_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from editor import Editor
from project import Project


@click.command(help=__doc__)
@click.argument("folder", type=Path, default=sysconfig.get_path("stdlib"))
def main(folder: Path) -> None:
    with workspaces.scratch() as scratch:
        editor = Editor(Project(folder))
        editor.command("status")
        time.sleep(1)  # for any work in the background to show
        editor.request("shutdown")
        editor.notify("exit")
        usage = os.wait4(editor.process.pid, 0)[2]
        cached = sum(file.stat().st_size for file in scratch.rglob("*") if file.is_file())
    row = [usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, cached / 2**20]
    print_table(["Processor time (s)", "Peak memory (MB)", "Cache (MB)"], [row])


if __name__ == "__main__":
    main()
