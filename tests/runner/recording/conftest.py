import pytest

from support.authoring import command


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """The project that `twentyfold new` writes, as the working folder. Returns its folder of tasks."""
    monkeypatch.chdir(tmp_path)
    assert command("new", "outlet").code == 0
    (example,) = tmp_path.glob("outlet/*/tasks/*-cancel.yaml")
    return example.parent
