"""Decks that a script makes and changes, read from their XML."""

import posixpath
from xml.etree import ElementTree

import pytest
from support.office import changed, parts, patch, sign
from support.replies import read
from support.scripts import done, unrefused

NEW = """const deck = new (require("pptxgenjs"))(), box = {x: 1, y: 1, w: 6, h: 3};
    deck.addSlide().addText("Açılış", box);
    deck.addSlide().addChart("bar", [{name: "Loaves", labels: ["May", "Eylül"], values: [17, 23]}], box).addNotes("Speak slowly");
    await deck.writeFile({fileName: "new.pptx"});"""


def links(entries, part):
    """The parts that one leads to, by the link's id."""
    folder, name = posixpath.split(part)
    listed = ElementTree.fromstring(entries[f"{folder}/_rels/{name}.rels"])
    return {link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target")))[1:] for link in listed}


def slides(entries):
    targets = links(entries, "ppt/presentation.xml")
    listed = ElementTree.fromstring(entries["ppt/presentation.xml"]).findall(".//{*}sldId")
    assert len({slide.get("id") for slide in listed}) == len(listed)
    return [targets[link] for slide in listed for name, link in slide.items() if name.endswith("}id")]


def texts(path):
    entries = parts(path)
    return ["".join(own.text or "" for own in ElementTree.fromstring(entries[slide]).findall(".//{*}t")) for slide in slides(entries)]


@pytest.fixture
def talk(documents):
    return documents / "talk.pptx"


def test_a_replacement_spans_runs_and_keeps_the_other_parts(cli, model, talk):
    patch(talk, "ppt/slides/slide1.xml", "Spring menu", 'Spr</a:t></a:r><a:r><a:rPr b="1"/><a:t>ing menu')
    before = parts(talk)
    done(cli, model, 'slides.open("talk.pptx").replace("Spring", "Kış & yaz").save()')
    assert (texts(talk), changed(before, talk)) == (["Kış & yaz menu", "Çörek sells best"], {"ppt/slides/slide1.xml"})


def test_slides_are_copied_moved_and_removed_without_a_trace(cli, model, talk):
    done(cli, model, 'slides.open("talk.pptx").duplicate(2).replace("Çörek", "Simit", {slide: 3}).move(3, 1).remove(2).save()')
    assert texts(talk) == ["Simit sells best", "Çörek sells best"]
    assert not any(b"Spring menu" in part for part in parts(talk).values())


def test_a_copied_slide_has_a_chart_and_notes_of_its_own(cli, model, folder):
    done(cli, model, NEW + 'slides.open("new.pptx").duplicate(2).replace("slowly", "up", {slide: 3}).save()')
    entries = parts(folder / "new.pptx")
    original, copy = [set(links(entries, slide).values()) for slide in slides(entries)[1:]]
    assert len(copy) == 3 and copy <= set(entries) and ["slideLayout" in part for part in original & copy] == [True]
    second, third = cli.results(model, read("new.pptx", pages="2"), read("new.pptx", pages="3"))
    assert "Speak slowly" in second and "Speak up" in third and "Açılış" not in second
    assert all(part in third for part in ["Loaves", "Eylül", "23"])


def test_an_edit_that_cannot_be_made_is_refused_with_its_cause(cli, model, talk):
    sign(talk)
    causes = {
        'deck.replace("Spring", "x", {slide: 2})': "not found",
        "deck.duplicate(0)": "count from 1",
        "deck.move(1, 3)": "no slide 3",
        "deck.remove(1).remove(1)": "keep one slide",
        "deck.remove(1).save()": "digitally signed",
        'slides.open("lease.docx")': "is not",
    }
    assert unrefused(cli, model, causes, each='const deck = slides.open("talk.pptx")') == {}
    assert cli.receipt["changes"] == []
