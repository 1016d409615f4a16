import { expect, test } from "vitest";
import { suggest } from "../src/start/suggest";

const of = (counts, loose = 0, sees = true) => suggest(Object.entries(counts), loose, sees);

test("suggestions follow what the folder holds", () => {
  expect(of({})).toEqual(["page", "budget", "plan"]);
  expect(of({ pdf: 2, csv: 5 })).toEqual(["tables", "documents", "overview"]);
  expect(of({ jpg: 40 }, 40)).toEqual(["pictures", "clutter", "overview"]);
});

test("none would break a project, or needs what the model lacks", () => {
  expect(of({ png: 40, html: 1 }, 41)).toEqual(["site", "overview"]);
  expect(of({ jpg: 3 }, 3, false)).toEqual(["overview"]);
});
