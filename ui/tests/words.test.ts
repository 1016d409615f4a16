import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { en } from "../src/words/en";
import { tr } from "../src/words/tr";

const SAME_IN_BOTH = ["", "Anthropic", "OpenAI", "OpenRouter", "English", "Türkçe", "Model", "Program"];

const leaves = (words, path = "") =>
  typeof words === "object"
    ? Object.entries(words).flatMap(([name, inner]) => leaves(inner, `${path}.${name}`))
    : [[path, words]];

test("every English string has a Turkish one of its own", () => {
  const turkish = new Map(leaves(tr));
  expect([...turkish.keys()].sort()).toEqual(
    leaves(en)
      .map(([path]) => path)
      .sort(),
  );
  const untranslated = leaves(en).filter(
    ([path, text]) => String(turkish.get(path)) === String(text) && !SAME_IN_BOTH.includes(text),
  );
  expect(untranslated).toEqual([]);
});

test("every problem that the engine can report is worded in both", () => {
  const declared = readFileSync("src/protocol.ts", "utf8").split("export type Problem =")[1].split("\nexport ")[0];
  const types = [...declared.matchAll(/"type": "(\w+)"/g)].map(([, type]) => type);
  expect(types.length).toBeGreaterThan(50);
  for (const type of types) {
    const [english, turkish] = [en, tr].map((words) =>
      words.problem({ type, provider: "openai", limit: 1, fault: { type: "no_file" } }),
    );
    expect(english && turkish && english !== turkish, type).toBe(true);
  }
});

test("no component has words of its own", () => {
  const sources = import.meta.glob("../src/**/*.tsx", { query: "?raw", import: "default", eager: true });
  const literal = /(?:title|label|placeholder|alt)="[^"]+"|[^=]>\s*[A-Za-z][A-Za-z ,.’…]+\s*<\//g;
  expect(Object.values(sources).flatMap((source) => source.match(literal) ?? [])).toEqual([]);
});
