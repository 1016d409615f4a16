import os

from support import eventually
from support.office import png
from support.replies import run, say


def names(window):
    return [line for line in window.text(".file-row .path").splitlines() if line]


def test_the_list_and_the_stage_follow_the_disk(window, folder):
    (folder / "tarifler").mkdir()
    (folder / "tarifler" / "poğaça.txt").write_bytes("Poğaça için un, yoğurt ve şeker.\r\n".encode("cp1254"))
    window.open(folder).click("tarifler", ".file-list")
    (folder / "tarifler" / "açma.txt").write_text("new")
    window.sees("açma.txt", ".file-list")
    (folder / "tarifler" / "açma.txt").unlink()
    window.stops_seeing("açma.txt", ".file-list")

    window.click("poğaça.txt", ".file-list")
    window.sees("yoğurt ve şeker", ".stage")
    (folder / "tarifler" / "poğaça.txt").write_text("Şimdi tereyağlı", encoding="utf-16")
    window.sees("Şimdi tereyağlı", ".stage")
    (folder / "tarifler" / "poğaça.txt").unlink()
    window.stops_seeing("Şimdi tereyağlı", ".stage")
    window.click("Close this view")
    window.click("Back from tarifler")
    eventually(lambda: names(window) == ["tarifler"])


def test_files_are_sorted_searched_and_pointed_at(window, folder):
    (folder / "eski").mkdir()
    for age, (name, size) in enumerate({"Fatura 10.txt": 30, "fatura 2.txt": 10, "eski/Sözleşme.txt": 1, "logo.png": 0}.items()):
        (folder / name).write_bytes(b"x" * size or png().read())
        os.utime(folder / name, (1e9, 1e9 + age))
    window.open(folder)
    eventually(lambda: names(window) == ["eski", "fatura 2.txt", "Fatura 10.txt", "logo.png"], lambda: names(window))
    eventually(lambda: window.script("return document.querySelector('.file-row img')?.naturalWidth"), "the picture's thumbnail")
    window.choose("Sort by", "Largest")
    eventually(lambda: names(window) == ["eski", "logo.png", "Fatura 10.txt", "fatura 2.txt"])
    window.choose("Sort by", "Newest")
    eventually(lambda: names(window) == ["eski", "logo.png", "fatura 2.txt", "Fatura 10.txt"])
    window.press_on(".file-rows li:nth-child(2) input")
    window.type(".file-list [type=search]", "sozlesme")
    window.sees("Sözleşme.txt", ".file-list")
    window.press_on(".file-rows input")
    window.review("files")
    window.click("Ask about these 2")
    eventually(lambda: window.script("return document.activeElement.value") == "“logo.png”, “eski/Sözleşme.txt”: ")


def test_a_long_list_has_no_end_and_keeps_its_place(window, folder):
    for number in range(1, 3001):
        (folder / f"{number}.txt").write_text(f"number {number}")
    window.open(folder).sees("1.txt", ".file-list")
    window.script("document.querySelector('.file-rows').scrollTop = 1e9")
    window.click("3000.txt", ".file-list")
    window.sees("number 3000", ".stage")
    window.click("Close this view")
    window.sees("3000.txt", ".file-list")
    eventually(lambda: window.script("return document.activeElement.title") == "3000.txt", "the focus")
    assert len(names(window)) < 50


def test_a_folder_that_goes_away_is_reported_until_it_is_back(window, folder):
    (folder / "menu.txt").write_text("")
    window.open(folder).sees("menu.txt", ".file-list")
    folder.rename(folder.with_name("moved"))
    window.sees("is not there. It may have been renamed, moved or unplugged")
    window.review("folder-gone")
    folder.with_name("moved").rename(folder)
    window.sees("menu.txt", ".file-list")
    window.stops_seeing("is not there")


def test_recent_folders_keep_their_own_conversations(window, model, folder, scratch):
    (scratch / "invoices").mkdir()
    model.will(say("Hello."))
    window.open(folder).ask("A bakery task")
    window.sees("Hello.")
    window.restart(scratch / "invoices").sees("What should Kalfa do in invoices?")
    assert "A bakery task" not in window.text()
    window.click("Folder:")
    window.review("folder-menu")
    window.click("bakery", ".menu-list")
    window.sees("A bakery task", ".conversations")


def test_text_from_models_files_and_commands_stays_text(window, model, folder):
    markup = "<img src=x onerror=document.title=1>"
    (folder / markup).write_text(markup)
    reply = f"{markup}\n\n![logo]({model.url}/logo.png) [run](javascript:alert(1)) [our site]({model.url}/site)"
    model.will(run("cat *"), say(reply))
    window.open(folder).ask(markup)
    window.sees(markup, ".markdown")
    window.click("Ran a command")
    window.click(markup, ".file-list")
    window.sees(markup, ".stage pre")
    assert window.script("return [document.images.length, document.title]") == [0, "Kalfa"]
    links = window.script("return [...document.links].map((link) => link.href)")
    assert links == [f"{model.url}/logo.png", f"{model.url}/site"]
    window.click("our site")
    window.sees(f"{model.url}/site", "dialog")
    window.review("link")


def test_the_page_can_reach_nothing_but_its_own_commands(window, model, folder):
    window.open(folder)
    outcome = "arguments[1](await ({}).then(() => 'worked', () => 'refused'))"

    def attempt(promise):
        source = f"(async () => {outcome.format(promise)})()"
        return window.command("/execute/async", {"script": source, "args": [model.url]})

    assert attempt("fetch(arguments[0], {mode: 'no-cors'})") == "refused"
    assert attempt("__TAURI_INTERNALS__.invoke('plugin:app|version')") == "refused"
    assert attempt("__TAURI_INTERNALS__.invoke('request', {request: {type: 'open_recent', path: '/usr'}})") == "refused"
    assert attempt("__TAURI_INTERNALS__.invoke('request', {request: {type: 'list_folder', path: '..'}})") == "refused"
    assert attempt("__TAURI_INTERNALS__.invoke('request', {request: {type: 'list_folder', path: ''}})") == "worked"
