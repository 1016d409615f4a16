import type { EditKind, Fate, PagesKind } from "../../protocol";
import { counted, listed, number } from "../format";

export const stage = {
  label: "File on view",
  back: "Close this view",
  divider: "Width of the conversation",
  place: (at: number, count: number): string => `${number(at)} of ${number(count)}`,
  earlierFile: "Previous file",
  laterFile: "Next file",
  previous: "Previous",
  next: "Next",
  proposed: "Not yet saved",
  version: "Version",
  view: { changes: "What changed", before: "Before", after: "After" },
  fate: { added: "Added", removed: "Removed" } satisfies Record<Fate, string>,

  ask: "Ask about this",
  sheet: (name: string): string => `sheet “${name}”`,
  range: (address: string, isMany: boolean): string => `${isMany ? "cells" : "cell"} ${address}`,
  at: {
    pdf: (page: number): string => `page ${page}`,
    document: (page: number): string => `around page ${page}`,
    deck: (slide: number): string => `slide ${slide}`,
  } satisfies Record<PagesKind, unknown>,
  passage: (text: string): string => `the passage “${text}”`,
  from: (start: string, end: string): string => `the passage from “${start}” to “${end}”`,

  find: "Find",
  notFound: "Not found",
  zoomIn: "Zoom in",
  zoomOut: "Zoom out",
  fit: "Fit to the width",
  thumbnails: "Pages",
  notDrawn: "This page can’t be drawn.",
  approximate: "The layout is approximate.",
  hasGaps: "The layout is approximate, and doesn’t show all of this file.",
  onlyText: "Only its text is shown.",
  looksTheSame: "Its pages look the same. Something else changed, such as notes or properties.",
  pages(areSlides: boolean, { changed, added, removed }: Record<"changed" | "added" | "removed", number>): string {
    const noun = areSlides ? "slide" : "page";
    return listed([
      [changed, `${counted(changed, noun)} changed`],
      [added, `${counted(added, noun)} added`],
      [removed, `${counted(removed, noun)} removed`],
    ]);
  },
  paragraphs: (changed: number, isTracked: boolean, comments: number): string =>
    listed([
      [changed, `${counted(changed, "paragraph")} changed${isTracked ? " as a tracked change" : ""}`],
      [comments, `${counted(comments, "comment")} added`],
    ]),
  newComment: "New comment",
  mail: { From: "From", To: "To", Cc: "Cc", Bcc: "Bcc", Date: "Date" },

  sheets: "Sheets",
  row: "Row",
  rows: (count: number): string => counted(count, "row"),
  hiddenRow: "This row is hidden in the file",
  noResult: "It has no result until a spreadsheet program opens the file.",
  empty: "nothing",
  was: {
    typed: (old: string): string => `Changed from ${old}`,
    followed: (old: string): string => `Followed other changes, from ${old}`,
    restyled: (): string => "Only its format changed",
  } satisfies Record<EditKind, (old: string) => string>,
  cells: {
    sheets_added: (count: number): string => `${counted(count, "sheet")} added`,
    sheets_removed: (count: number): string => `${counted(count, "sheet")} removed`,
    rows_added: (count: number): string => `${counted(count, "row")} added`,
    rows_removed: (count: number): string => `${counted(count, "row")} removed`,
    typed: (count: number): string => `${counted(count, "value")} changed`,
    followed: (count: number): string => `${counted(count, "result")} followed`,
    restyled: (count: number): string => `${counted(count, "cell")} reformatted`,
    charts_added: (count: number): string => `${counted(count, "chart")} added`,
    charts_removed: (count: number): string => `${counted(count, "chart")} removed`,
  },
  chart: (name: string): string => `Chart: ${name}`,
  chartNotDrawn: "Kalfa doesn’t draw this kind.",
};
