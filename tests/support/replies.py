"""What a scripted model can answer, and how each protocol spells it."""

import itertools
import json
from dataclasses import dataclass, field
from threading import Event

_ids = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    # "whole", "cut", "refusal", "paused", or "dropped" for a stream that closes early.
    ending: str = "whole"
    input_tokens: int = 1000
    output_tokens: int = 100
    cached_tokens: int = 0
    cost: float | None = None
    # More fields for the usage.
    usage: dict = field(default_factory=dict)
    # The title and address of each source, in the answer to a web search.
    sources: list = field(default_factory=list)
    # The stream sends only keep-alives after its text, until this is set.
    hold: Event | None = None
    # Events a second.
    pace: int | None = None
    needs_bash: bool = False


@dataclass
class Refusal:
    status: int
    message: str
    headers: dict = field(default_factory=dict)


def say(text, **more):
    return Reply(text=text, **more)


def call(tool, /, **arguments):
    return Reply(calls=[(tool, arguments)])


def run(command, **more):
    return Reply(calls=[("run_command", {"command": command, **more})], needs_bash=True)


def script(code):
    return call("run_script", code=code)


def read(path, **more):
    return call("read_file", path=path, **more)


def write(path, content):
    return call("write_file", path=path, content=content)


def search(query):
    return call("web_search", query=query)


def fetch(url, **more):
    return call("read_page", url=url, **more)


def pieces(text):
    return [text[at : at + 24] for at in range(0, len(text), 24)]


def messages_events(reply, model):
    """Yields the events of the Messages protocol, and `None` where the stream may hold."""
    usage = {"input_tokens": reply.input_tokens, "cache_read_input_tokens": reply.cached_tokens, "output_tokens": 1}
    yield {"type": "message_start", "message": {"role": "assistant", "model": model, "content": [], "usage": usage}}
    indexes = itertools.count()

    def block(start, deltas):
        index = next(indexes)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    if reply.thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(reply.thinking)]
        signature = {"type": "signature_delta", "signature": f"signed by {model}"}
        yield from block({"type": "thinking", "thinking": ""}, [*deltas, signature])
    if reply.text:
        cited = [{"type": "citations_delta", "citation": {"title": title, "url": url}} for title, url in reply.sources]
        yield from block({"type": "text", "text": ""}, cited + [{"type": "text_delta", "text": p} for p in pieces(reply.text)])
    yield None
    for name, arguments in reply.calls:
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(json.dumps(arguments))]
        yield from block({"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}, deltas)
    if reply.ending != "dropped":
        whole = "tool_use" if reply.calls else "end_turn"
        reason = {"whole": whole, "cut": "max_tokens", "refusal": "refusal", "paused": "pause_turn"}[reply.ending]
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": reply.output_tokens, **reply.usage}}
        yield {"type": "message_stop"}


def chat_events(reply, model):
    """Yields the events of Chat Completions, and `None` where the stream may hold."""

    def chunk(finish=None, **delta):
        return {"model": model, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield from (chunk(reasoning=piece) for piece in pieces(reply.thinking))
    yield from (chunk(content=piece) for piece in pieces(reply.text))
    yield from (chunk(annotations=[{"url_citation": {"title": title, "url": url}}]) for title, url in reply.sources)
    yield None
    for index, (name, arguments) in enumerate(reply.calls):
        yield chunk(tool_calls=[{"index": index, "id": f"call_{next(_ids)}", "function": {"name": name}}])
        for piece in pieces(json.dumps(arguments)):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    if reply.ending != "dropped":
        whole = "tool_calls" if reply.calls else "stop"
        yield chunk({"whole": whole, "cut": "length", "refusal": "content_filter"}[reply.ending])
        usage = {
            "prompt_tokens": reply.input_tokens + reply.cached_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": reply.output_tokens,
            **reply.usage,
        }
        yield {"choices": [], "usage": usage | ({} if reply.cost is None else {"cost": reply.cost})}
        yield "[DONE]"


def responses_events(reply, model):
    """Yields the events of the Responses protocol, and `None` where the stream may hold."""

    def item(kind, delta="", text="", **fields):
        whole = {"type": kind, "id": f"{kind[:2]}_{next(_ids)}", **fields}
        yield {"type": "response.output_item.added", "item": {**whole, "encrypted_content": "unfinished"}}
        yield from ({"type": f"response.{delta}.delta", "delta": piece} for piece in pieces(text))
        yield {"type": "response.output_item.done", "item": whole}

    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        yield from item("reasoning", "reasoning_summary_text", reply.thinking, summary=summary, encrypted_content=f"sealed by {model}")
    if reply.sources:
        yield from item("web_search_call", status="completed")
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": [{"title": t, "url": u} for t, u in reply.sources]}]
        yield from item("message", "output_text", reply.text, content=content, phase="commentary" if reply.calls else "final_answer")
    yield None
    for name, arguments in reply.calls:
        text = json.dumps(arguments)
        yield from item("function_call", "function_call_arguments", text, name=name, arguments=text, call_id=f"call_{next(_ids)}")
    usage = {"input_tokens": reply.input_tokens + reply.cached_tokens, "output_tokens": reply.output_tokens}
    response = {"usage": {**usage, "input_tokens_details": {"cached_tokens": reply.cached_tokens}}}
    if reply.ending == "whole":
        yield {"type": "response.completed", "response": response}
    elif reply.ending != "dropped":
        reason = {"cut": "max_output_tokens", "refusal": "content_filter"}[reply.ending]
        yield {"type": "response.incomplete", "response": {**response, "incomplete_details": {"reason": reason}}}
