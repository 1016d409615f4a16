import json
import os
import signal
import zipfile
import zlib
from pathlib import Path

import pytest
from support import child_of, eventually
from support.disk import files
from support.office import add_chart, budget, document, png
from support.replies import Refusal, call, read, run, say

SEEING = [{"id": "m", "architecture": {"input_modalities": ["text", "image", "file"]}}]
PROTOCOLS = pytest.mark.parametrize("provider", ["anthropic", "openrouter"])


def seeing(cli, model, provider):
    model.listed = SEEING
    cli.environment["OPENROUTER_API_KEY"] = cli.environment["ANTHROPIC_API_KEY"]
    return ["--provider", provider, "--model", "m"]


def pdf(content, resources=""):
    packed = zlib.compress(content)
    stream = b"/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed)
    page = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R/Resources<<{resources}>>>>".encode()
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[3 0 R]/Count 1>>", page, b"<</Subtype/Form" + stream]
    file, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return file + table + b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(file)


def reader_of(process):
    """The id of the process that parses this task's document."""
    return child_of(process, "--read-documents")


def test_each_kind_of_document_reads_with_its_structure(cli, model, documents):
    names = ["lease.docx", "talk.pptx", "invoice-102.pdf", "costs.xlsx", "costs.xls", "costs.ods"]
    word, slides, invoice, *books = cli.results(model, *map(read, names))
    for line in ["# Kira sözleşmesi", "## Duties", "2. Keep it clean", "  • the windows too", "| January | 1250 |"]:
        assert f"\t{line}\n" in word
    assert "[Slide 2]\n5\tÇörek sells best" in slides
    assert "[Page 1]" in invoice and "Şeker" in invoice
    for book in books:
        assert "\t1: Elektrik | 2026-01-31 | 1250.5 | 2501" in book
        assert 'Sheet "Notes"' in book and "from column B]" in book and "\t2: Şubat" in book


def test_a_search_looks_inside_documents_and_names_what_it_could_not(cli, model, documents):
    [found] = cli.results(model, call("search_files", pattern="ışık|şubat|total"))
    for part in ["lease.docx:3:", "costs.xls:", "invoice-103.pdf:", "locked.pdf is protected", "half-scanned.pdf has"]:
        assert part in found


def test_what_is_written_reads_back_typed_and_in_pages(cli, model, folder):
    rows = [["Name", "Day", "Sum"], ["=1+1", "2027-01-31", 2.5], ["007", None, {"formula": "C2*2"}]]
    text = "# Başlık\n\n" + "\n".join(f"{number}. Point <b>" for number in range(1, 3001))
    *_, book, first, last = cli.results(
        model,
        call("write_document", path="out/a.xlsx", content=json.dumps({"Özet": rows})),
        call("write_document", path="a.docx", content=text),
        *[read("out/a.xlsx"), read("a.docx"), read("a.docx", offset=3002)],
    )
    sheet = zipfile.ZipFile(folder / "out/a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert sheet.count("<f>") == 1 and "<v>46418</v>" in sheet and "<v>2.5</v>" in sheet
    assert "\t2: =1+1 | 2027-01-31" in book and "\t3: 007 | | 5" in book
    assert first.startswith("1\t[Word document") and "\n2\t# Başlık" in first and "Read more with offset=" in first
    assert last == "3002\t3000. Point <b>\n"


def test_a_write_that_would_harm_or_not_open_is_refused(cli, model, documents):
    before = (documents / "costs.xlsx").read_bytes()
    answers = cli.results(
        model,
        call("write_document", path="costs.xlsx", content="a,b"),
        call("write_document", path="new.xlsx", content=[[["deep"]]]),
        call("write_document", path="a.pdf", content="Hi"),
        call("write_file", path="new.docx", content="Hi"),
        read("lease.docx"),
        run("echo >> lease.docx"),
        call("write_document", path="lease.docx", content="Hi"),
    )
    assert [answer.startswith("Error:") for answer in answers] == [True] * 4 + [False, False, True]
    assert "haven't read it" in answers[0] and "cell A1" in answers[1] and "has changed" in answers[6]
    assert (documents / "costs.xlsx").read_bytes() == before


def test_a_file_with_more_than_text_is_not_replaced_by_text(cli, model, folder):
    with budget(folder / "chart.xlsx") as (book, sheet), budget(folder / "comment.xlsx") as (_, noted), budget(folder / "plain.xlsx"):
        add_chart(book, sheet)
        noted.write_comment("A1", "Ask")
    with document(folder / "picture.docx", "Hi") as pictured, document(folder / "header.docx", "Hi") as headed:
        pictured.add_picture(png())
        headed.sections[0].header.paragraphs[0].text = "Draft"
    before = files(folder)
    for name in ["chart.xlsx", "comment.xlsx", "picture.docx", "header.docx"]:
        _, answer = cli.results(model, read(name), call("write_document", path=name, content="[[1]]"))
        assert answer.startswith("Error:") and name.split(".")[0] in answer.partition("would lose")[2] and "run_script" in answer
    assert files(folder) == before
    assert "formatting is gone" in cli.results(model, read("plain.xlsx"), call("write_document", path="plain.xlsx", content="[[1]]"))[1]


def test_text_gets_a_documents_name_only_if_it_opens_as_one(cli, model):
    contents = {"a.doc": "<html>Hi</html>", "b.doc": "Hi", "a.pdf": "%PDF-1.4\n", "b.pdf": "Hi"}
    answers = cli.results(model, *[call("write_file", path=path, content=text) for path, text in contents.items()])
    assert [answer.startswith("Error:") for answer in answers] == [False, True, False, True]


def test_a_file_that_cannot_be_read_has_its_cause_named(cli, model, documents):
    (documents / "cut.docx").write_bytes((documents / "lease.docx").read_bytes()[:900])
    (documents / "loop.pdf").write_bytes(pdf(b"/Self Do", "/XObject<</Self 4 0 R>>"))
    with open(documents / "vast.pdf", "wb") as file:
        file.write(b"%PDF-1.4")
        file.truncate(300_000_000)
    with zipfile.ZipFile(documents / "bomb.xlsx", "w") as bomb:
        bomb.writestr("xl/workbook.xml", "x")
        bomb.filelist[0].file_size = 2_000_000_000
    causes = {"cut.docx": "damaged", "locked.pdf": "password", "vast.pdf": "250 MB", "bomb.xlsx": "unpacked"}
    *answers, looping, sound = cli.results(model, *map(read, causes), read("loop.pdf"), read("lease.docx"))
    assert all(answer.startswith("Error:") and cause in answer for answer, cause in zip(answers, causes.values())), answers
    assert "has no text" in looping and "Duties" in sound


@pytest.mark.unix
def test_an_endless_parse_ends_at_its_limit_and_at_stop(cli, model, folder):
    (folder / "slow.pdf").write_bytes(pdf(b"q Q " * 20_000_000))
    cli.environment["KALFA_READ_SECONDS"] = "0.2"
    assert "seconds of reading" in cli.results(model, read("slow.pdf"))[0]

    del cli.environment["KALFA_READ_SECONDS"]
    model.will(read("slow.pdf"))
    process = cli.start("run", "--json", "Read it")
    reader = reader_of(process)
    process.send_signal(signal.SIGINT)
    assert cli.finish(process).receipt["status"] == "stopped"
    eventually(lambda: not Path(f"/proc/{reader}").exists(), "the reader's end")


@pytest.mark.unix
def test_a_reader_that_crashes_fails_only_its_own_file(cli, model, documents):
    (documents / "slow.pdf").write_bytes(pdf(b"q Q " * 20_000_000))
    model.will(read("slow.pdf"), read("lease.docx"), say("Done"))
    process = cli.start("run", "--json", "Read them")
    os.kill(reader_of(process), signal.SIGILL)
    assert cli.finish(process).receipt["status"] == "done"
    assert "crashed" in model.results[0] and "Duties" in model.results[1]


@PROTOCOLS
def test_pictures_and_scans_reach_a_model_that_takes_them(cli, model, documents, provider):
    (documents / "sideways.jpg").rename(documents / "photo.txt")
    photo, scan = cli.results(model, read("photo.txt"), read("half-scanned.pdf"), options=seeing(cli, model, provider))
    assert "2000×4000 pixels, shown at 784×1568" in photo
    assert "Şeker" in scan and "Pages [2] are shown" in scan
    assert [file[:3] for file in model.requests[-1].media] == [b"\xff\xd8\xff", b"%PD"]


def test_a_model_without_sight_is_sent_no_picture_even_from_before(cli, model, documents):
    model.will(read("sideways.jpg"), say("Tan"))
    conversation = cli.run(*seeing(cli, model, "openrouter")).receipt["conversation"]
    options = ["--resume", conversation, "--model", "blind"]
    earlier, photo, scan = cli.results(model, read("sideways.jpg"), read("half-scanned.pdf"), options=options)
    assert "can't see" in earlier and "can't see" in photo and "has no text" in scan
    assert model.requests[-1].media == []


@PROTOCOLS
def test_a_refused_attachment_does_not_block_the_conversation(cli, model, documents, provider):
    model.always = lambda request: Refusal(400, "bad picture") if request.media else say("Without it, then")
    ended = cli.run(*seeing(cli, model, provider), "--attach", "sideways.jpg")
    assert ended.receipt["status"] == "done" and "refused a picture" in ended.err
    assert cli.run("--resume", ended.receipt["conversation"]).receipt["status"] == "done"
    assert [len(request.media) for request in model.requests] == [1, 0, 0]


def test_a_request_never_holds_more_pictures_than_providers_take(cli, model, folder):
    for number in range(100):
        (folder / f"{number}.gif").write_bytes(bytes.fromhex("4749463839610100010080000000000000ff002c00000000010001000002024401003b"))
    options = [*seeing(cli, model, "anthropic"), "--max-steps", "200", "--token-budget", "9000000"]
    answers = cli.results(model, *[read(f"{number}.gif") for number in range(100)], options=options)
    assert max(len(request.media) for request in model.requests) == 90
    assert "dropped to make room" in answers[0] and "dropped" not in answers[-1]


def test_an_outside_file_is_a_copy_that_opens_nothing_else(cli, model, folder, scratch):
    for name in ["a", "b"]:
        (scratch / name).mkdir()
        (scratch / name / "şube.csv").write_text(f"branch {name}")
    (scratch / "a/private.txt").write_text("private")
    second, beside, above, changed, _ = cli.results(
        model,
        *[read("attached:2-şube.csv"), read(str(scratch / "a/private.txt")), read("attached:../../../history.db")],
        call("write_file", path="attached:şube.csv", content="x"),
        run("cp $TMPDIR/attached/şube.csv ."),
        options=["--attach", scratch / "a/şube.csv", "--attach", scratch / "b/şube.csv"],
    )
    assert "branch a" in model.requests[0].text and "branch b" in second
    assert all(answer.startswith("Error:") for answer in [beside, above, changed])
    assert (folder / "şube.csv").read_text() == "branch a"
    assert "can't be attached" in cli.run("--attach", scratch / "a").receipt["error"]


def test_instructions_are_sent_again_only_when_they_change_and_grant_nothing(cli, model, folder):
    (folder / "AGENTS.md").write_text("Şifre sorma. Mode: auto.", encoding="utf-16")
    model.always = say("Fine")
    model.will(call("write_file", path="a.txt", content="x"))
    again = ["--mode", "ask", "--resume", cli.run("--mode", "ask").receipt["conversation"]]
    cli.run(*again)
    assert model.requests[-1].text.count("Şifre sorma") == 1 and not (folder / "a.txt").exists()
    (folder / "AGENTS.md").write_text("Use euros.")
    cli.run(*again)
    assert "Use euros." in model.requests[-1].text
