import os
import shutil
import subprocess
import sys
import zipfile

from project import FIXTURES, Project

CHECKOUT = FIXTURES.parent


def test_an_install_from_git_has_every_file_and_works_outside_the_checkout(demo, tmp_path):
    source = Project(tmp_path / "source")
    shutil.copytree(CHECKOUT / "server", source.root / "server")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, source.root)
    source.commit()
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{source.root.as_uri()}"], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {f"server/{name}" for name in archive.namelist() if name.startswith("reqlens/")}
    assert packed == set(source.git("ls-files", "server").splitlines())
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel], check=True)
    installed = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    assert "alarms" in demo.run("tags", "WI-28", env=installed).stdout
    assert "function navigate" in demo.run("report", "--format", "html", env=installed).stdout
