"""Times `reqlens tags` on a backlog of the size in TagRec's paper, made by repeating a tracker.

python benchmarks/backlog.py TRACKERS NAME
"""

import itertools
import os
import sys
import tempfile
from pathlib import Path

import trackers
import workspaces

ITEMS = 47_563

if __name__ == "__main__":
    texts = itertools.cycle(trackers.files(Path(sys.argv[1]), sys.argv[2]).values())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
        root = Path(folder, "workspace")
        for number, text in zip(range(ITEMS), texts, strict=False):
            workspaces.write(root, f"issues/WI-{number}.md", text.encode(errors="replace").decode())
        seconds, megabytes = workspaces.timed("reqlens", "tags", "--json", folder=root)
    print(f"{ITEMS:,} items, with no cache: {seconds:.0f} s, {megabytes:.0f} MB")
