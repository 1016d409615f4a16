"""What Windows and macOS need of the window, as far as Linux can show it."""

import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest
from support import eventually
from support.replies import say, script

RENAME = 'fs.renameSync("Quarterly.docx", "Old.docx")'


@pytest.fixture
def mark(folder):
    """What Word leaves beside a file that it has open."""
    (folder / "Quarterly.docx").write_text("x")
    (folder / "~$arterly.docx").write_text("")
    return folder / "~$arterly.docx"


def test_kalfa_goes_on_once_an_open_file_is_closed(window, model, folder, mark):
    model.will(script(RENAME), say("Renamed."))
    window.open(folder).ask("Rename it")
    window.sees("Close Quarterly.docx in Word")
    window.review("file-open")
    assert not (folder / "Old.docx").exists()
    mark.unlink()
    window.sees("Renamed.")
    assert (folder / "Old.docx").exists()


def test_an_open_file_can_be_left_alone_and_a_stale_mark_overruled(window, environment, model, folder, mark):
    environment["LANGUAGE"] = "tr_TR"
    back = 'fs.renameSync("Old.docx", "Quarterly.docx")'
    model.will(script(RENAME), script(RENAME), script(back), script(RENAME), say("Bitti."))
    window.open(folder).ask("Adını değiştir")
    window.sees("Quarterly.docx dosyasını Word programında kapatın")
    window.review("file-open-tr")
    window.click("Dosyaya dokunma")
    eventually(lambda: len(model.requests) == 2)
    assert "is open in Word" in model.results[0] and not (folder / "Old.docx").exists()
    window.click("Kapattım")
    window.sees("Bitti.")
    assert (folder / "Old.docx").exists()


def test_the_page_acts_on_the_menus_keys_where_it_gets_them(window, folder):
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', { key: arguments[0], ctrlKey: true, bubbles: true }))"
    width = window.open(folder).script("return innerWidth")
    window.script(press, "=")
    eventually(lambda: window.script("return innerWidth") < width)
    window.script(press, ",")
    window.sees("Settings", "dialog")


def test_a_preview_by_address_serves_only_its_own_pages(window, environment, model, folder):
    environment["KALFA_PREVIEW_BY_ADDRESS"] = "1"
    (folder / "app.js").write_text('document.body.append("Simit 20")')
    model.will(script("""fs.writeFileSync("index.html", '<h1>Bakery</h1><script src="/app.js"></script>')"""), say("Made."))
    window.open(folder).ask("Make a page")
    window.click("Preview", ".receipt")
    eventually(lambda: "Simit 20" in window.preview_text())
    address = urlsplit(window.script("return document.querySelector('iframe').src"))
    assert address.hostname == "127.0.0.1"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{address.netloc}/app.js")
