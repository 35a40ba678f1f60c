"""How long an exiting worker waits to see whether its host has died, on systems other than this one."""

import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from pipeocr.worker import host

STILL_ACTIVE = 259


@pytest.mark.parametrize(
    ("platform", "exit_code", "spooled", "waits"),
    [
        ("win32", STILL_ACTIVE, True, []),
        ("win32", 1, True, [5]),
        ("win32", PermissionError(), True, [0.1]),
        ("darwin", None, True, [0.1]),
        ("darwin", None, False, []),
    ],
)
def test_it_waits_only_if_a_folder_might_be_left(monkeypatch, tmp_path, platform, exit_code, spooled, waits):
    thread = Mock()
    monkeypatch.setattr(host, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(host, "threading", SimpleNamespace(Thread=lambda **_: thread))
    winapi = Mock(STILL_ACTIVE=STILL_ACTIVE, GetExitCodeProcess=Mock(side_effect=[exit_code]))
    monkeypatch.setitem(sys.modules, "_winapi", winapi)
    host.HostWatch(1234, tmp_path if spooled else tmp_path / "never made").linger()
    assert [call.args[0] for call in thread.join.call_args_list] == waits
