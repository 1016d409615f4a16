import type { Words } from "../words";

export type Suggestion = keyof Words["start"]["suggestion"];

const TABLES = "csv tsv xlsx xls ods";
const CLUTTERED_FROM = 12;
const MOST_FITTING = 3;

/** Four tasks or fewer, those for the commonest kind of file first. `loose` counts the files at the folder's top. */
export function suggest(extensions: [string, number][], loose: number, seesPictures: boolean): Suggestion[] {
  if (extensions.length === 0) return ["page", "budget", "plan"];
  const count = (names: string): number =>
    extensions.reduce((sum, [name, files]) => sum + (names.split(" ").includes(name) ? files : 0), 0);
  const [site, code] = [count("html htm"), count("py js ts rs java go rb php c cpp cs")];
  const [tables, texts, pdfs, photos] = [count(TABLES), count("docx"), count("pdf"), count("jpg jpeg heic")];
  // Moving or renaming a project's files would break it.
  const mayMove = site + code === 0;
  const weights: [Suggestion, number | false][] = [
    ["site", site],
    ["code", code],
    [tables >= 3 ? "merge" : "tables", tables],
    [pdfs >= 3 && mayMove ? "invoices" : "documents", pdfs + texts > 1 && pdfs + texts],
    ["photos", mayMove && photos > 1 && photos],
    ["pictures", mayMove && seesPictures && count("jpg jpeg png webp gif") / 2],
    ["clutter", mayMove && loose >= CLUTTERED_FROM && loose / 1.5],
    ["deck", texts > 0 && 0.9],
    ["onePdf", pdfs > 1 && 0.8],
  ];
  const fitting = weights.filter(([, weight]) => weight).sort((a, b) => Number(b[1]) - Number(a[1]));
  return [...fitting.slice(0, MOST_FITTING).map(([name]) => name), "overview"];
}
