//! Streams on a paused clock, so that minutes of silence take no time.

use kalfa_protocol::{Provider, reply_calls};
use serde_json::json;

use super::*;

const PATIENCE: Patience = Patience { writing: Duration::from_secs(60), working: Duration::from_secs(600) };

/// Each piece arrives after its wait in seconds.
async fn play(provider: Provider, pieces: Vec<(u64, Vec<u8>)>) -> Result<Reply, Problem> {
    let mut endpoint = Endpoint::new(provider, "http://localhost").unwrap();
    if provider == Provider::OpenAi {
        endpoint.dialect = Dialect::Responses;
    }
    let mut exchange = Exchange {
        endpoint: &endpoint,
        model: "m",
        patience: PATIENCE,
        decoder: endpoint.dialect.decoder(),
        longest_stream: 100_000,
        progress: Progress::default(),
        refused: false,
    };
    let bytes = stream::iter(pieces).then(|(wait, piece)| async move {
        tokio::time::sleep(Duration::from_secs(wait)).await;
        Ok(Bytes::from(piece))
    });
    let read = exchange.read(bytes, &mut |_| {}).await;
    read.and_then(|()| exchange.reply()).map_err(|error| error.failure.problem)
}

async fn chat(pieces: Vec<(u64, Vec<u8>)>) -> Result<Reply, Problem> {
    play(Provider::OpenRouter, pieces).await
}

fn event(data: Value) -> Vec<u8> {
    format!("data: {data}\r\n\r\n").into_bytes()
}

fn delta(delta: Value) -> Vec<u8> {
    event(json!({"choices": [{"delta": delta}]}))
}

fn finish(reason: &str) -> Vec<u8> {
    event(json!({"choices": [{"finish_reason": reason}]}))
}

fn call() -> Vec<u8> {
    delta(json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "list_files", "arguments": "{}"}}]}))
}

#[tokio::test(start_paused = true)]
async fn keep_alives_are_no_progress() {
    for filler in [b": working\n\n".to_vec(), delta(json!({"content": ""}))] {
        let mut pieces = vec![(0, delta(json!({"content": "Hel"})))];
        pieces.extend(vec![(10, filler); 7]);
        pieces.push((0, finish("stop")));
        assert_eq!(chat(pieces).await, Err(Problem::Stalled));
    }
}

#[tokio::test(start_paused = true)]
async fn long_thinking_and_slow_text_are_no_stall() {
    let mut pieces = vec![(590, delta(json!({"reasoning": "Hm"}))), (590, delta(json!({"content": "a"})))];
    pieces.extend(vec![(50, delta(json!({"content": "a"}))); 30]);
    pieces.push((50, finish("stop")));
    assert_eq!(reply_text(&chat(pieces).await.unwrap().blocks).len(), 31);
}

#[tokio::test(start_paused = true)]
async fn a_finished_reply_does_not_wait_for_a_server_that_never_closes() {
    let pieces = vec![(0, call()), (0, finish("tool_calls")), (100_000, b"data: [DONE]\n\n".to_vec())];
    assert_eq!(reply_calls(&chat(pieces).await.unwrap().blocks).count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_cut_reply_has_no_calls_even_if_a_later_chunk_says_stop() {
    let reply = chat(vec![(0, call()), (0, finish("length")), (0, finish("stop"))]).await.unwrap();
    assert_eq!((reply.stop, reply_calls(&reply.blocks).count()), (Stop::Cut, 0));
}

#[tokio::test(start_paused = true)]
async fn an_endless_reply_is_cut_off_with_or_without_content() {
    for piece in [delta(json!({"content": "and on ".repeat(100)})), b": still here\n\n".repeat(50), vec![b'x'; 700]] {
        assert!(matches!(chat(vec![(0, piece); 1000]).await, Err(Problem::EndlessReply { .. })));
    }
}

#[tokio::test(start_paused = true)]
async fn an_unreadable_event_voids_the_reply() {
    let pieces = vec![(0, call()), (0, b"data: {\"choi\n\n".to_vec()), (0, finish("stop"))];
    assert_eq!(chat(pieces).await, Err(Problem::Dropped));
}

#[tokio::test(start_paused = true)]
async fn reasoning_fragments_are_joined_under_their_signature() {
    let detail = |fields: Value| (0, delta(json!({"reasoning": fields["text"], "reasoning_details": [fields]})));
    let pieces = vec![
        detail(json!({"type": "reasoning.text", "index": 0, "text": "Look "})),
        detail(json!({"type": "reasoning.text", "index": 0, "text": "first."})),
        detail(json!({"type": "reasoning.text", "index": 0, "signature": "sig"})),
        detail(json!({"type": "reasoning.encrypted", "index": 0, "data": "box"})),
        (0, b"data: [DONE]".to_vec()),
    ];
    let replay = json!({"reasoning_details": [
        {"type": "reasoning.text", "index": 0, "text": "Look first.", "signature": "sig"},
        {"type": "reasoning.encrypted", "index": 0, "data": "box"},
    ]});
    assert_eq!(
        chat(pieces).await.unwrap().blocks,
        [Block::Thinking { text: "Look first.".into(), replay: Some(replay) }]
    );
}

#[tokio::test(start_paused = true)]
async fn any_split_gives_the_same_reply_and_any_early_end_gives_none() {
    let whole = [
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "id": "a", "name": "write_file"}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "{\"path\":\"çay🙂\"}"}}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
    ]
    .map(event)
    .concat();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let pieces = whole.chunks(random.usize(1..40)).map(|piece| (0, piece.to_vec())).collect();
        let reply = play(Provider::Anthropic, pieces).await.unwrap();
        assert_eq!(reply_calls(&reply.blocks).next().unwrap().arguments, "{\"path\":\"çay🙂\"}");
    }
    for end in 0..whole.len() - "\r\n\r\n".len() {
        assert_eq!(play(Provider::Anthropic, vec![(0, whole[..end].to_vec())]).await, Err(Problem::Dropped));
    }
}

#[test]
fn fuzzed_streams_give_a_reply_or_a_problem() {
    let messages = [
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 9, "cache_read_input_tokens": 9}}}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "s"}}),
        json!({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "a", "name": "b"}}),
        json!({"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": "{}"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}}),
    ];
    let usage =
        json!({"prompt_tokens": 9, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 5}, "cost": 0.1});
    let reasoning = json!({"content": "a", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "b"}]});
    let chunks = [delta(reasoning), call(), finish("tool_calls"), event(json!({"usage": usage}))];
    let error = event(json!({"error": {"code": 400, "message": "prompt is too long: 9 tokens > 8 maximum"}}));
    let responses = [
        json!({"type": "response.output_item.done", "item": {"type": "reasoning", "summary": [{"text": "a"}], "encrypted_content": "b"}}),
        json!({"type": "response.output_item.done", "item": {"type": "function_call", "call_id": "a", "name": "b", "arguments": "{}"}}),
        json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"},
            "usage": {"input_tokens": 9, "input_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 3}}}}),
    ];
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    kalfa_fuzz::fuzz(&[messages.map(event).concat(), chunks.concat(), responses.map(event).concat(), error], |input| {
        for provider in [Provider::Anthropic, Provider::OpenRouter, Provider::OpenAi] {
            if let Ok(reply) = runtime.block_on(play(provider, vec![(0, input.to_vec())])) {
                assert!(reply.stop != Stop::Cut || reply_calls(&reply.blocks).count() == 0);
            }
        }
    });
}
