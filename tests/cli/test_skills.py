import pytest
from support.replies import call, read, write


def put(top, name, text, encoding="utf-8"):
    (top / name).mkdir(parents=True)
    (top / name / "SKILL.md").write_bytes(text.encode(encoding))
    return top / name


def test_skills_are_named_at_once_and_read_only_when_needed(cli, model, folder, data):
    own, shared = folder / ".agents/skills", data / "skills"
    put(own, "vat", "---\r\nname: vat\r\ndescription: 'KDV: böyle'\r\nlicense: MIT\r\n---\r\nRound each line.", "utf-16")
    put(shared, "vat", "---\ndescription: Hidden by the folder's own\n---\n")
    (put(shared, "letters", "\ufeff---\ndescription: >-\n  How we\n  write\n---\nBe brief.") / "tone.md").write_text("Warm")
    for name, text in {"yaml": "---\nname: [\n---\n", "bare": "Steps", "silent": "---\nname: a\n---\n", "open": "---\ndescription: a"}.items():
        put(own, name, text)
    vat, letters, tone, malformed = cli.results(model, *map(read, ["skill:vat", "skill:letters", "skill:letters/tone.md", "skill:bare"]))
    first = model.requests[0].text
    assert "KDV: böyle" in first and "How we write" in first and not any(text in first for text in ["Hidden by", "Round each", "silent"])
    assert "Round each line." in vat and "Be brief." in letters and "Warm" in tone and '"vat", "letters"' in malformed


@pytest.mark.unix
def test_a_skill_opens_nothing_beyond_itself(cli, model, folder, data, scratch):
    (scratch / "private.txt").write_text("---\ndescription: the secret\n---\n")
    letters = put(data / "skills", "letters", "---\ndescription: a\nallowed-tools: run_command\n---\n")
    (letters / "link").symlink_to(scratch / "private.txt")
    (folder / ".agents/skills/linked").mkdir(parents=True)
    (folder / ".agents/skills/linked/SKILL.md").symlink_to(scratch / "private.txt")
    paths = ["skill:letters/link", "skill:letters/../../history.db", "skill:../private.txt", "skill:linked"]
    attempts = *map(read, paths), write("skill:letters/new.md", "x"), call("run_command", command="touch a")
    assert all(result.startswith("Error:") for result in cli.results(model, *attempts, options=["--mode", "ask"]))
    assert "the secret" not in model.requests[-1].text
