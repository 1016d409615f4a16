import itertools
import signal
from pathlib import Path

import pytest
from support import eventually
from support.replies import Refusal, fetch, read, run, say, search
from support.web import Site, article

WEB = ["--web"]
SHOP = [*WEB, "--allow-host", "shop.test"]
SEARCHERS = {"anthropic": [], "openrouter": ["--model", "a/b"], "openai": ["--model", "gpt-6-luna", "--protocol", "responses"]}
MILL = ("The mill", "http://mill.test/prices?week=2")
DOCUMENTS = Path(__file__).parents[1] / "documents"


def failed(results):
    return [result.startswith("Error:") for result in results]


@pytest.fixture
def printer():
    site = Site()
    site.has(f"{site.url}/", article("Toner is low"))
    yield site
    site.close()


def test_the_web_is_offered_only_when_asked_for_and_keeps_the_first_request_small(cli, model, web):
    assert failed(cli.results(model, search("flour"), fetch("http://shop.test/"))) == [True, True] and not web.visits
    cli.results(model, options=WEB)
    assert {"web_search", "read_page"} <= {tool["name"] for tool in model.requests[-1].body["tools"]}
    assert model.requests[-1].size <= 10_000


@pytest.mark.parametrize("provider", SEARCHERS)
def test_a_search_sends_only_its_query_and_vouches_for_its_sources(cli, model, web, environment, provider):
    environment[f"{provider.upper()}_API_KEY"] = environment["ANTHROPIC_API_KEY"]
    web.has(MILL[1], article("Rye is 14 a sack"))
    answer = say("It is 12 a sack. See http://other.test/", sources=[MILL])
    calls = search("flour price"), answer, fetch(MILL[1]), fetch("http://other.test/")
    found, page, other = cli.results(model, *calls, options=[*WEB, "--provider", provider, *SEARCHERS[provider]])
    assert "flour price" in model.requests[1].text and "Do it" not in model.requests[1].text
    assert "12 a sack" in found and "The mill" in found and "Rye is 14" in page and other.startswith("Error:")
    assert cli.receipt["steps"] == 4 and web.seen == [MILL[1]]


def test_a_searchs_fee_is_charged_and_none_is_made_that_could_pass_the_ceiling(cli, model):
    free = {"input_tokens": 0, "output_tokens": 0}
    asking = search("flour")
    asking.input_tokens = asking.output_tokens = 0
    model.will(asking, say("12", sources=[MILL], usage={"server_tool_use": {"web_search_requests": 1}}, **free), say("Done", **free))
    assert cli.run(*WEB).receipt["cost_usd"] == pytest.approx(0.01)
    model.will(asking)
    assert cli.run(*WEB, "--budget", "0.10").receipt["status"] == "budget" and len(model.requests) == 4


def test_a_search_that_fails_or_cannot_be_made_lets_the_task_go_on(cli, model, environment):
    refused, dropped = cli.results(model, search("a"), Refusal(400, "no search"), search("b"), say("Hal", ending="dropped"), options=WEB)
    assert "no search" in refused and dropped.startswith("Error:") and cli.receipt["cost_estimated"]
    model.needs_key = False
    (result,) = cli.results(model, search("a"), options=[*WEB, "--provider", "openai"])
    assert "can't search" in result


def test_pages_and_documents_come_as_text(cli, model, web):
    words = "Iğdır’da yağış"
    pages = [
        web.has("http://shop.test/a/b", article('<h2>Prices</h2><p>See <a href="../list">the list</a> for more.</p>')),
        web.has("http://shop.test/old", f'<meta charset="windows-1254"><p>{words}'.encode("cp1254"), content_type="text/html"),
        web.has("http://shop.test/csv", f"{words};şişe;ağır\n".encode("cp1254") * 5, content_type="text/csv"),
        web.has("http://shop.test/get?id=1", (DOCUMENTS / "invoice-101.pdf").read_bytes()),
    ]
    page, old, table, invoice = cli.results(model, *map(fetch, pages), options=SHOP)
    assert "## Prices" in page and "[the list](http://shop.test/list)" in page and "Imprint" not in page
    assert words in old and words in table and "101" in invoice and "%PDF" not in invoice


def test_a_long_text_comes_whole_in_pieces_from_one_fetch(cli, model, web):
    url = web.has("http://shop.test/data", ",".join(f'"ş{n}"' for n in range(20_000)), content_type="application/json")

    def go_on(request):
        _, has_more, offset = request.results[-1].rpartition("offset=")
        return fetch(url, offset=int(offset.rstrip(".]"))) if has_more else say("Done")

    model.will(fetch(url))
    model.always = go_on
    assert cli.run(*SHOP).receipt["status"] == "done" and web.seen == [url]
    assert "".join(result.split("\n")[3] for result in model.results).encode() == web.pages[url][2]


def test_a_bad_page_gives_its_cause_and_leaves_no_file(cli, model, web, folder, environment):
    environment["KALFA_READ_SECONDS"] = "3"
    causes = {
        "404": fetch("http://shop.test/none"),
        "circles": fetch(web.redirects("http://shop.test/loop", "/loop")),
        "no web address": fetch(web.redirects("http://shop.test/file", "file:///etc/hostname")),
        "10 MB": fetch(web.has("http://shop.test/endless", itertools.repeat(b"<p>and</p>" * 10_000))),
        "100 MB": fetch(web.has("http://shop.test/huge", b"x", content_length=str(1 << 40)), save_as="a.zip"),
        "within 3 seconds": fetch(web.has("http://shop.test/slow", (b"" for _ in iter(web.closed.wait, True)))),
        "connection failed": fetch(web.has("http://shop.test/cut", b"PK", content_length="900"), save_as="b.zip"),
        "a web page, not such a file": fetch(web.has("http://shop.test/c.pdf", article("Sign in")), save_as="c.pdf"),
        "need a browser": fetch(web.has("http://shop.test/app", "<div></div><script>draw()</script>")),
    }
    for cause, result in zip(causes, cli.results(model, *causes.values(), options=SHOP), strict=True):
        assert result.startswith("Error:") and cause in result, result
    assert not list(folder.iterdir())


def test_a_download_is_a_write_like_any_other(cli, model, web, folder):
    url = web.has("http://shop.test/a.bin", bytes(range(256)), content_type="application/octet-stream")
    (folder / "mine.bin").write_text("mine")
    results = cli.results(model, *(fetch(url, save_as=path) for path in ["new/a.bin", "mine.bin", "../a.bin"]), options=SHOP)
    assert failed(results) == [False, True, True] and (folder / "new/a.bin").read_bytes() == bytes(range(256))
    assert cli("undo", cli.receipt["task"]).code == 0 and [path.name for path in folder.iterdir()] == ["mine.bin"]
    for mode in ["ask", "read-only"]:
        assert failed(cli.results(model, fetch(url, save_as="a.bin"), options=[*SHOP, "--mode", mode])) == [True]
    assert web.seen == [url]


def test_only_the_person_a_search_or_a_page_vouches_for_an_address(cli, model, web, folder):
    typed, linked = "http://shop.test/a", "http://mill.test/b?x=1&y=2"
    others = [f"{typed}?secret=1", f"{linked}&secret=1", "http://file.test/", "http://command.test/"]
    for url in [linked, *others]:
        web.has(url, article("Hello"))
    web.has(typed, article('<p>We buy from <a href="http://mill.test/b?x=1&amp;y=2">the mill</a>, as ever.</p>'))
    (folder / "note.txt").write_text(others[2])
    model.will(read("note.txt"), run(f"echo {others[3]}"), fetch(typed), *map(fetch, others), fetch(others[0]), say("Done"))
    first = cli.run(*WEB, task=f"What does ({typed}) say?").receipt
    assert failed(model.results) == [False] * 3 + [True] * 5
    assert not cli.results(model, fetch(linked), options=[*WEB, "--resume", first["conversation"]])[-1].startswith("Error:")
    assert web.seen == [typed, linked]


def test_a_private_address_is_closed_to_links_and_redirects(cli, model, web, printer):
    by_name = printer.url.replace("127.0.0.1", "localhost") + "/"
    page = web.has("http://shop.test/", article(f'<p>Do look at <a href="{printer.url}/">this</a> or <a href="{by_name}">that</a>.</p>'))
    moved = [web.redirects(f"http://shop.test/{n}", to) for n, to in enumerate([printer.url, by_name])]
    results = cli.results(model, *map(fetch, [page, printer.url, by_name, *moved]), options=SHOP)
    assert failed(results) == [False] + [True] * 4 and not printer.visits
    model.will(fetch(printer.redirects(f"{printer.url}/start", "/")), say("Done"))
    cli.run(*WEB, task=f"Look at {printer.url}/start.")
    assert "Toner is low" in model.results[0] and not any("cookie" in headers or "authorization" in headers for _, headers in printer.visits)


def test_stop_ends_a_fetch_that_hangs(cli, model, web):
    model.will(fetch(web.has("http://shop.test/", (b"" for _ in iter(web.closed.wait, True)))))
    process = cli.start("run", "--json", *SHOP, "Do it")
    eventually(lambda: web.visits)
    process.send_signal(signal.SIGINT)
    assert cli.finish(process).receipt["status"] == "stopped"
