import type { Words } from "../words";

export type Suggestion = keyof Words["start"]["suggestion"];

const KINDS: [Suggestion, string][] = [
  ["documents", "pdf docx pptx"],
  ["tables", "csv tsv xlsx xls ods"],
  ["pictures", "jpg jpeg png webp gif"],
  ["site", "html htm"],
  ["code", "py js ts rs java go rb php c cpp cs"],
];
const CLUTTERED_FROM = 12;

/** Three tasks or fewer, the commonest kind of file first. `loose` counts the files at the folder's top. */
export function suggest(extensions: [string, number][], loose: number, seesPictures: boolean): Suggestion[] {
  if (extensions.length === 0) return ["page", "budget", "plan"];
  const count = (names: string): number =>
    extensions.reduce((sum, [name, files]) => sum + (names.split(" ").includes(name) ? files : 0), 0);
  const found = KINDS.map(([kind, names]) => ({ kind, files: count(names) })).filter(({ files }) => files > 0);
  const kinds = found.sort((a, b) => b.files - a.files).map(({ kind }) => kind);
  // Moving or renaming a project's files would break it.
  const isProject = kinds.includes("site") || kinds.includes("code");
  const fitting = kinds.filter((kind) => kind !== "pictures" || (seesPictures && !isProject));
  if (loose >= CLUTTERED_FROM && !isProject) fitting.splice(1, 0, "clutter");
  return [...fitting.slice(0, 2), "overview"];
}
