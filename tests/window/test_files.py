from support.replies import run, say


def test_the_tree_and_the_viewer_follow_the_disk(window, folder):
    (folder / "tarifler").mkdir()
    (folder / "tarifler" / "poğaça.txt").write_bytes("Poğaça için un, yoğurt ve şeker.\r\n".encode("cp1254"))
    window.open(folder).click("tarifler", ".tree")
    (folder / "tarifler" / "açma.txt").write_text("new")
    window.sees("açma.txt", ".tree")
    (folder / "tarifler" / "açma.txt").unlink()
    window.stops_seeing("açma.txt", ".tree")

    window.click("poğaça.txt", ".tree")
    window.sees("yoğurt ve şeker", ".viewer")
    (folder / "tarifler" / "poğaça.txt").write_text("Şimdi tereyağlı", encoding="utf-16")
    window.sees("Şimdi tereyağlı", ".viewer")


def test_a_folder_that_goes_away_is_reported_until_it_is_back(window, folder):
    (folder / "menu.txt").write_text("")
    window.open(folder).sees("menu.txt", ".tree")
    folder.rename(folder.with_name("moved"))
    window.sees("is not there. It may have been renamed, moved or unplugged")
    window.review("folder-gone")
    folder.with_name("moved").rename(folder)
    window.sees("menu.txt", ".tree")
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
    window.click(markup, ".tree")
    window.sees(markup, ".viewer pre")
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
