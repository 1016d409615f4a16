"""Word documents that a script changes, written and read by python-docx."""

import docx
import pytest
from support.office import ENCRYPTED, add_markup, add_table, changed, document, parts, png, sign, text_box, words
from support.scripts import done, unrefused

OPEN = 'const doc = word.open("a.docx");'


@pytest.fixture
def path(folder):
    with document(folder / "a.docx") as made:
        add_markup(made, words("Pay with") + words("in 3", "<w:b/>") + words("0 days, in euros."))
        made.add_paragraph("Bring the keys", "List Number")
        made.add_paragraph("Bring the lease", "List Number")
        add_table(made, [["Item", "Due"], ["Rent", "30 days"], ["Water", "monthly"]])
        add_markup(made, text_box("Only 30 days"))
        made.sections[0].header.paragraphs[0].text = "Valid for 30 days"
        made.add_picture(png())
    return folder / "a.docx"


@pytest.fixture
def edit(cli, model, path):
    def run(code):
        done(cli, model, f"{OPEN} {code}; doc.save()")
        return docx.Document(path)

    return run


def text(made, query):
    return "".join(made.element.xpath(f"{query}/text()"))


def test_a_replacement_spans_runs_reaches_everywhere_and_keeps_the_rest(edit, path):
    before = parts(path)
    made = edit('doc.replace("30 days", "altı <&> gün")')
    assert made.paragraphs[0].text == "Pay within altı <&> gün, in euros."
    assert "".join(run.text for run in made.paragraphs[0].runs if run.bold) == "in altı <&> gün"
    assert made.tables[0].cell(1, 1).text == "altı <&> gün"
    assert text(made, "//w:txbxContent//w:t") == "Only altı <&> gün"
    assert made.sections[0].header.paragraphs[0].text == "Valid for altı <&> gün"
    assert changed(before, path) == {"word/document.xml", "word/header1.xml"}


def test_a_tracked_change_marks_only_the_words_that_differ(edit):
    made = edit('doc.replace("within 30 days", "within 45 days", {track: true, author: "Çağrı"})')
    assert (text(made, "//w:del//w:delText"), text(made, "//w:ins//w:t")) == ("30", "45")
    assert text(made, "/*/w:body/w:p[1]//w:t") == "Pay within 45 days, in euros."
    assert set(made.element.xpath("//@w:author")) == {"Çağrı"}
    ids = made.element.xpath("//w:ins/@w:id | //w:del/@w:id")
    assert len(set(ids)) == len(ids)


def test_a_template_is_filled_for_each_person_and_stays_as_it_is(cli, model, folder):
    with document(folder / "letter.docx") as made:
        add_markup(made, words("Dear {{na") + words("me}}, you owe «sum».", "<w:i/>"))
    template = (folder / "letter.docx").read_bytes()
    done(cli, model, '["Işıl", "«sum»"].forEach((name, sum) => word.open("letter.docx").fill({name, sum}).save(`out/${sum}.docx`))')
    letters = [docx.Document(folder / f"out/{number}.docx").paragraphs[0].text for number in range(2)]
    assert letters == ["Dear Işıl, you owe 0.", "Dear «sum», you owe 1."]
    assert unrefused(cli, model, {'word.open("letter.docx").fill({sum: 1})': "no value for {{name}}"}) == {}
    assert (folder / "letter.docx").read_bytes() == template


def test_a_new_paragraph_looks_like_its_neighbour_or_the_one_named(edit):
    made = edit("""doc.insertParagraph("Bring a pen", {after: "the keys"}).removeParagraph("the lease")
        .insertParagraph("To do:", {before: "the keys", like: "euros"})""")
    found = [(own.text, own.style.name) for own in made.paragraphs[1:] if own.text]
    assert found == [("To do:", "Normal"), ("Bring the keys", "List Number"), ("Bring a pen", "List Number")]


def test_table_rows_are_added_changed_and_deleted(edit):
    made = edit('doc.tables[0].addRows([["Gas", 7]]).insertRows(2, [["Işık", null]]).deleteRows(3, 1).setCell(3, 2, "yearly")')
    rows = [[cell.text for cell in row.cells] for row in made.tables[0].rows]
    assert rows == [["Item", "Due"], ["Işık", ""], ["Water", "yearly"], ["Gas", "7"]]


def test_a_tracked_removal_keeps_the_paragraph_and_the_row_until_it_is_accepted(edit):
    made = edit('doc.removeParagraph("the lease", {track: true}).tables[0].deleteRows(3, 1, {track: true})')
    assert text(made, "//w:p[w:pPr/w:rPr/w:del][not(ancestor::w:tbl)]//w:delText") == "Bring the lease"
    assert text(made, "//w:tr[w:trPr/w:del]//w:delText") == "Watermonthly"


def test_a_comment_lies_on_its_words_beside_an_earlier_one(edit):
    edit('doc.comment("keys", "Which?")')
    made = edit('doc.comment("within 30", "Çok kısa")')
    [part] = [link.target_part for link in made.part.rels.values() if link.reltype.endswith("/comments")]
    comments = {"".join(own.itertext()): own.xpath("string(@*[local-name() = 'id'])") for own in docx.opc.oxml.parse_xml(part.blob)}
    between = "//w:t[preceding::w:commentRangeStart[@w:id={0}]][following::w:commentRangeEnd[@w:id={0}]]"
    assert {said: text(made, between.format(number)) for said, number in comments.items()} == {"Which?": "keys", "Çok kısa": "within 30"}


def test_an_edit_that_cannot_be_made_is_refused_with_its_cause(cli, model, folder, path):
    sign(path)
    (folder / "locked.docx").write_bytes(ENCRYPTED)
    causes = {
        'doc.replace("Bring the key ring", "x")': "not found",
        'doc.replace("keys", undefined)': "not undefined",
        'doc.replace("keys", "x", {tracked: true})': "no option tracked",
        'doc.removeParagraph("Bring")': "in 2 paragraphs",
        'doc.tables[0].addRows([["a", "b", "c"]])': "3 values",
        "doc.tables[0].deleteRows(1, 3)": "keep one row",
        'doc.replace("keys", "x").save()': "digitally signed",
        'word.open("locked.docx")': "password",
    }
    assert unrefused(cli, model, causes, each=OPEN) == {}
    assert cli.receipt["changes"] == []


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ["begin", "separate", "end"])
    return f"{begin}<w:r><w:instrText> {instruction} </w:instrText></w:r>{separate}{words(result)}{end}"


def test_a_filled_merge_field_becomes_text_and_another_field_is_named(cli, model, folder):
    with document(folder / "a.docx") as made:
        add_markup(made, field("MERGEFIELD name", "«name»") + f'<w:fldSimple w:instr="MERGEFIELD city">{words(" «city»")}</w:fldSimple>')
        add_markup(made, field("REF rent", "Clause 4"))
    result = done(cli, model, f'{OPEN} doc.fill({{name: "Işık", city: "Muğla"}}).replace("Clause 4", "Clause 5").save()')
    made = docx.Document(folder / "a.docx")
    assert made.paragraphs[0].text == "Işık Muğla" and b"MERGEFIELD" not in parts(folder / "a.docx")["word/document.xml"]
    assert len(made.element.xpath("//w:fldChar")) == 3 and "Word may put them back" in result


def test_a_picture_or_a_target_is_not_removed_with_words(cli, model, folder):
    with document(folder / "a.docx") as made:
        made.add_paragraph("Our logo").add_run().add_picture(png())
        add_markup(made, f'<w:bookmarkStart w:id="1" w:name="rent"/>{words("The rent")}<w:bookmarkEnd w:id="1"/>')
        add_markup(made, field("REF rent", "above"))
        add_table(made, [["Sign"]])
        made.tables[0].cell(0, 0).paragraphs[0].add_run().add_picture(png())
    causes = {
        'doc.removeParagraph("Our logo")': "picture",
        'doc.tables[0].setCell(1, 1, "Signed")': "picture",
        'doc.removeParagraph("The rent")': "cross-reference",
    }
    assert unrefused(cli, model, causes, each=OPEN) == {}


def test_an_empty_paragraph_can_be_inserted(edit):
    assert [own.text for own in edit('doc.insertParagraph("", {before: "Bring the keys"})').paragraphs[1:3]] == ["", "Bring the keys"]
