import base64
import hashlib
import urllib.error
import urllib.request
from urllib.parse import parse_qsl, urlsplit

import pytest
from support import eventually
from support.model import KEY
from support.replies import say


@pytest.fixture(autouse=True)
def no_key_in_the_environment(environment):
    del environment["ANTHROPIC_API_KEY"]


def test_signing_in_with_openrouter_stores_a_key_that_nobody_saw(window, opened, bus, model, folder):
    bus.start_keyring()
    window.open(folder).click("OpenRouter")
    window.review("sign-in")
    window.click("Sign in with OpenRouter")
    eventually(opened.exists)
    page = urlsplit(opened.read_text())
    asked = dict(parse_qsl(page.query))
    assert (page.port, page.path, asked["code_challenge_method"]) == (model.server_port, "/openrouter/auth", "S256")

    def trade(body):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(body["code_verifier"].encode()).digest()).rstrip(b"=")
        return {"key": KEY} if (body["code"], challenge.decode()) == ("a b", asked["code_challenge"]) else {"error": "no"}

    model.routes["/openrouter/v1/auth/keys"] = trade
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError):
        browser.open(asked["callback_url"].rsplit("/", 1)[0] + "/?code=another")
    assert b"go back to Kalfa" in browser.open(asked["callback_url"] + "?code=a%20b").read()

    model.will(say("Hello."))
    window.ask("Hi")
    window.sees("Hello.")
    assert [KEY in secret for secret in bus.secrets()] == [True]


def test_ollama_is_found_and_its_real_context_is_read_and_warned_of(window, model, folder):
    loaded = []
    model.needs_key = False
    model.listed = [{"id": "embedder"}, {"id": "small:3b"}]
    model.routes = {
        "/api/ps": lambda _: {"models": [{"name": name, "context_length": 4096} for name in loaded]},
        "/api/show": lambda body: {"capabilities": ["tools"] if body["model"] == "small:3b" else ["embedding"]},
        "/api/generate": lambda body: loaded.append(body["model"]) or {},
    }
    window.open(folder).click("On this computer")
    window.sees("Ollama\n1 model")
    window.review("local")
    window.click("Use")
    model.will(say("Hello."))
    window.ask("Hi")
    window.sees("small:3b has room for only 4,096 tokens")
    window.sees("On this computer", ".meter")
    assert model.requests[0].limit < 4096


def test_lm_studio_is_found_with_its_loaded_context(window, model, folder):
    model.needs_key = False
    instances = [{"config": {"context_length": 32_000}}]
    model.routes["/api/v1/models"] = lambda _: {"models": [{"key": "test-model", "loaded_instances": instances}]}
    window.open(folder).click("On this computer")
    window.sees("LM Studio")
    window.click("Use")
    window.choose("Model", "All models")
    window.sees("On this computer · 32K context", "dialog")
