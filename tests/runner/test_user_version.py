"""A run keeps the version of the scripted user that played it."""

from support.proxy import LIBRARY
from twentyfold_proxy.user import scripted


def test_resuming_and_comparing_say_when_the_user_has_changed(command, monkeypatch, tmp_path):
    def run(folder):
        chosen = ("--domain", str(LIBRARY), "--task", "library-renewal-1", "--trials", "1")
        return command("run", "--agent", "reference", *chosen, "--run", str(tmp_path / folder))

    with monkeypatch.context() as earlier:
        earlier.setattr(scripted, "VERSION", 1)
        assert run("old").code == 0
    assert run("new").code == 0
    resumed, compared = run("old"), command("compare", str(tmp_path / "old"), str(tmp_path / "new"))
    assert resumed.code == 2 and "version 1 of the scripted user" in " ".join(resumed.err.split())
    assert "different versions of the scripted user" in " ".join(compared.out.split())
