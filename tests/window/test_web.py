import urllib.request

import pytest
from support import eventually
from support.model import KEY
from support.replies import call, fetch, run, say, search, write
from support.service import Service
from support.web import article

RATES = ("Daily rates", "http://bank.test/rates")
ONE_SEARCH = {"server_tool_use": {"web_search_requests": 1}}
WORDS = {
    "en": ["May Kalfa use the web", "Allow for this folder", "Searched the web for euro rate · $0.04", "Read a page at bank.test", "Open link"],
    "tr": ["interneti kullansın mı", "Bu klasör için izin ver", "İnternette euro rate arandı · $0,04", "bank.test sitesinde bir sayfa okundu", "Bağlantıyı aç"],
}


def found():
    return say("A euro is 51.20 lira.", sources=[RATES, ("", "http://news.test/euro")], usage=ONE_SEARCH, input_tokens=14_000, output_tokens=200)


@pytest.mark.parametrize("language", WORDS)
def test_job_11_asks_once_and_shows_the_sources_and_the_fee(window, environment, web, opened, model, folder, language):
    question, allow, searched, read, open_link = WORDS[language]
    environment["LANGUAGE"] = language
    web.has(RATES[1], article("<p>The euro stands at 51.20 lira today.</p>", RATES[0]))
    model.will(search("euro rate"), found(), fetch(RATES[1]), write("euro.md", "51.20, from http://bank.test/rates"))
    model.will(say("A euro is **51.20 lira**, says [the bank](http://bank.test/rates). It is in euro.md."))
    window.open(folder).ask("Look up the euro rate, and save a note")
    window.sees(question)
    assert len(model.requests) == 1
    window.review(f"web-question-{language}")
    window.click(allow)
    window.sees("Daily rates", ".sources")
    window.sees("euro.md", ".receipt")
    assert searched in window.text(".calls") and read in window.text(".calls") and "51.20" in (folder / "euro.md").read_text()
    window.review(f"job-11-{language}")
    window.click("Daily rates")
    window.click(open_link)
    eventually(opened.exists)
    assert opened.read_text() == RATES[1]


def test_the_yes_outlasts_a_restart_until_it_is_taken_back_and_a_no_is_not_asked_again(window, model, folder):
    model.will(search("a"), found(), say("First."), search("b"), found(), say("Second."), search("c"), search("d"), say("Third."))
    window.open(folder).ask("One")
    window.click("Allow for this folder")
    window.sees("First.")
    window.restart(folder).ask("Two")
    window.sees("Second.")
    window.click("Spend")
    window.sees("Web searches")
    window.click("Settings")
    window.click("Tools")
    window.review("web-settings")
    window.click("Take back")
    window.sees("Kalfa asks when a task first wants it.")
    window.click("Close")
    window.ask("Three")
    window.click("Don’t allow")
    window.sees("Third.")
    assert all("did not allow" in result for result in model.results[-2:])


def test_an_address_that_the_model_made_up_is_shown_whole_before_it_is_fetched(window, web, model, folder):
    url = web.has("http://bank.test/rates?for=the-bakerys-secret", article("Rates"))
    model.will(fetch(url), say("Read."))
    window.open(folder).ask("Find the rates")
    window.click("Allow for this folder")
    window.sees(url, ".question")
    window.review("web-address")
    assert not web.visits
    window.click("Allow", ".question")
    window.sees("Read.")
    assert web.seen == [url]


def test_a_commit_is_asked_about(window, model, folder):
    model.will(run("git init -q"), run("git -c user.name=A -c user.email=a@a.test commit -q --allow-empty -m A", unprotect=".git"), say("Committed."))
    window.open(folder).ask("Commit")
    window.sees("May Kalfa commit?")
    window.review("commit")
    window.click("Allow", ".question")
    window.sees("Committed.")
    assert "exit code 0" in model.results[1]


def test_openai_is_a_first_choice_and_is_spoken_to_in_responses(window, environment, bus, model, folder):
    del environment["ANTHROPIC_API_KEY"]
    environment["KALFA_PROTOCOL"] = "responses"
    model.listed = [{"id": name} for name in ["gpt-6-luna", "whisper-1", "gpt-6.1-terra", "gpt-6-sol"]]
    bus.start_keyring()
    window.open(folder).click("OpenAI")
    window.type("input[name=key]", KEY)
    window.review("welcome-openai")
    window.click("Connect")
    window.click("Model: Balanced")
    window.sees("Quick", ".menu-list")
    window.click("Best", ".menu-list")
    model.will(say("Hello there.", thinking="A greeting."))
    window.ask("Hi")
    window.sees("Hello there.")
    assert (model.requests[0].body["model"], model.requests[0].body["store"]) == ("gpt-6-sol", False)


@pytest.fixture
def calendar():
    with Service() as service:
        yield service
        service.shutdown()


def visit(opened):
    """Does as the browser would."""
    eventually(opened.exists)
    url = opened.read_text()
    opened.unlink()
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()


def test_a_service_is_signed_in_to_refreshed_and_asked_again_once_it_expires(window, bus, opened, cli, model, folder, data, calendar):
    def use():
        return cli.results(model, call("use_tool", server="Calendar", tool="today", arguments="{}"))[0]

    bus.start_keyring()
    window.open(folder).click("Settings")
    window.click("Tools")
    window.click("Add a server…")
    window.click("Web address")
    window.type("input[name=name]", "Calendar")
    window.type("input[name=target]", calendar.url)
    window.click("Add", "form")
    window.sees("Not signed in")
    window.review("tool-sign-in")
    calendar.is_declining = True
    window.click("Sign in")
    visit(opened)
    window.sees("wasn’t finished")
    calendar.is_declining = False
    window.click("Sign in")
    visit(opened)
    window.click("1 tool")
    window.click("today")
    eventually(lambda: use() == "Dentist at ten, says [hidden]")

    # The window and the command line each refresh in turn, with a token that is good once.
    calendar.access_tokens.clear()
    assert "Dentist" in use() and len(calendar.issued) == 4
    window.click("Remove")
    window.click("Undo")
    window.sees("Signed in")
    window.click("Close")
    model.will(call("use_tool", server="Calendar", tool="today", arguments="{}"), say("Asked."))
    window.ask("What is on today?")
    window.sees("Asked.")
    assert "Dentist" in model.results[-1]

    calendar.access_tokens.clear(), calendar.refresh_tokens.clear()
    model.will(call("use_tool", server="Calendar", tool="today", arguments="{}"), say("Expired."))
    window.ask("And now?")
    window.sees("Calendar wants you to sign in.")
    window.click("Open Settings")
    window.sees("Not signed in")
    stored = b"".join(path.read_bytes() for path in data.rglob("*") if path.is_file())
    assert not any(token.encode() in stored or token in window.text() for token in calendar.issued)
