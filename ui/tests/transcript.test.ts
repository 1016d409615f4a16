import { expect, test } from "vitest";
import { EMPTY, extend, flow, opened, SILENT } from "../src/store/transcript";

const log = [
  { type: "task_started", task: "t", text: "Tidy up", terms: {} },
  { type: "replied", blocks: [{ type: "call" }, { type: "text", text: " " }], cut: false },
  { type: "call_started", call: "a", action: { type: "list", path: "" } },
  { type: "call_finished", call: "a", result: { outcome: "done" } },
  { type: "call_started", call: "b", action: { type: "run", command: "ls" } },
  { type: "asked", call: "b", question: { type: "ask_first" } },
  { type: "call_finished", call: "b", result: { outcome: "interrupted" } },
  { type: "task_ended", status: "stopped", failure: null },
  { type: "task_continued", terms: {} },
].map((event, index) => ({ seq: index + 1, at: 0, event }));

const upTo = (seq) => extend(EMPTY, log.slice(0, seq));

test("calls are grouped, and a question closes with its call", () => {
  expect(upTo(6).items.map(({ type }) => type)).toEqual(["words", "calls"]);
  expect(upTo(6).items[1].calls.map(({ question }) => question?.type)).toEqual([undefined, "ask_first"]);
  expect(upTo(7).items[1].calls[1].question).toBeNull();
});

test("continuing takes the task's end away", () => {
  expect([upTo(8), upTo(9)].map(({ items }) => items.at(-1).type)).toEqual(["end", "calls"]);
});

test("a conversation's end knows its task without showing its start", () => {
  const { task, first, items } = opened(log.slice(0, 1), log.slice(5, 8));
  expect([task, first, items.map(({ type }) => type)]).toEqual(["t", 6, ["end"]]);
});

test("entries that come twice count once", () => {
  expect(extend(upTo(5), log)).toEqual(upTo(9));
});

test("a new attempt voids what the last one streamed", () => {
  const text = (text) => ({ type: "text", text });
  expect([text("void"), { type: "requesting" }, text("Hel"), text("lo")].reduce(flow, SILENT).text).toBe("Hello");
});
