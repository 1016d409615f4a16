import { expect, test } from "vitest";
import { suggest } from "../src/start/suggest";

const of = (counts, loose = 0, sees = true) => suggest(Object.entries(counts), loose, sees);

test("suggestions follow what the folder holds", () => {
  expect(of({})).toEqual(["page", "budget", "plan"]);
  expect(of({ pdf: 2, csv: 5 })).toEqual(["merge", "documents", "onePdf", "overview"]);
  expect(of({ jpg: 40 }, 40)).toEqual(["photos", "clutter", "pictures", "overview"]);
  expect(of({ pdf: 60 })).toEqual(["invoices", "onePdf", "overview"]);
  expect(of({ docx: 1, xlsx: 1 })).toEqual(["tables", "deck", "overview"]);
});

test("none would break a project, or needs what the model lacks", () => {
  expect(of({ png: 40, html: 1 }, 41)).toEqual(["site", "overview"]);
  expect(of({ png: 3 }, 3, false)).toEqual(["overview"]);
});
