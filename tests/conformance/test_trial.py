"""The checks that follow every case do notice what a careless host leaves."""

import subprocess

import pytest

from conformance import trial as trials


@pytest.fixture
def trial(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "SLACK_S", 0)
    return trials.Trial(None, None, tmp_path)


def test_a_process_is_noticed(trial):
    trial.plan({"do": "hang"})
    config = trial.config()
    with subprocess.Popen([config["python"], config["script"], "--models", config["models"]]):
        try:
            trial.until(lambda: trial.events("started"), "it never started")
            with pytest.raises(AssertionError, match="a process was left"):
                trial.check_nothing_is_left()
        finally:
            trial.tidy()
    trial.check_nothing_is_left()


def test_an_empty_folder_is_noticed(trial):
    (trial.temporary / "pipeocr-1").mkdir()
    with pytest.raises(AssertionError, match="files were left"):
        trial.check_nothing_is_left()


def test_a_deleted_neighbour_is_noticed(trial):
    (trial.temporary / "keep me.txt").unlink()
    with pytest.raises(FileNotFoundError):
        trial.check_nothing_is_left()
