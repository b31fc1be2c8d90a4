import os

from tests.support.conformance import check_conformance
from tests.support.feeds import copy_from, fill, landed


def test_conformance(tmp_path):
    (tmp_path / "store").mkdir()
    check_conformance(tmp_path, {"type": "local"}, tmp_path / "store")


def test_links_and_special_files(workspace):
    folder = workspace.put("in/sub/a", "1").parents[1]
    elsewhere = workspace.put("elsewhere/b", "2").parent
    (folder / "sub/circle").symlink_to(folder)
    (folder / "up").symlink_to("..")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "more").symlink_to(elsewhere)
    os.mkfifo(folder / "pipe")
    workspace.call("copy", f"file://{folder}", "out")
    assert landed(workspace) == {"sub/a": b"1", "more/b": b"2"}


def test_relative_paths_count_from_the_connections_path(workspace):
    files = fill(workspace / "mount/in")
    copy_from(workspace, {"type": "local", "path": "mount"}, "in")
    assert landed(workspace) == files
