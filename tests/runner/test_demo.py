import re

from support.authoring import blocks
from support.authoring import command as in_process
from support.playing import command, played


def test_the_demo_catches_a_false_claim_and_a_wrong_write_and_its_baseline_stops_them(tmp_path):
    done = command("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (folder,) = (tmp_path / "runs").iterdir()
    assert "scripted agent, not a model" in (folder / "report.html").read_text()
    shown = [one.verdict for one in played(folder) if one.session.id in done.stdout]
    assert sorted((one.state, one.findings[0].kind) for one in shown) == [("fail", "wrong"), ("pass", "claim")]
    assert in_process("compare", folder / "baseline.json", folder, "--fail-if-worse").code == 1

    (excerpt,) = (text for _, words, text in blocks("../README.md") if words == "demo")
    assert re.search(".*".join(re.escape(part.strip()) for part in excerpt.split("...")), done.stdout, re.DOTALL)
