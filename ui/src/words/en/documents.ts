import type { Measure, Unreadable } from "../../protocol";
import { number } from "../format";

const measure = {
  megabytes: "MB",
  unpacked_megabytes: "MB when unpacked",
  pages: "pages",
  cells: "cells",
  megapixels: "megapixels",
  megabytes_of_memory: "MB of memory for reading",
  seconds: "seconds of reading",
} satisfies Record<Measure, string>;

export const documents = {
  unreadable(cause: Unreadable): string {
    switch (cause.type) {
      case "damaged":
        return "This file is damaged or incomplete. Try another copy of it.";
      case "password":
        return "This file is protected by a password. Save a copy without one.";
      case "too_large":
        return `This file is over the limit of ${number(cause.most)} ${measure[cause.measure]}. Split it into smaller ones.`;
      case "format":
        return `Kalfa can’t read .${cause.format} files. Save it as docx, xlsx, pptx, PDF or JPEG.`;
    }
  },
  notSeen: "This model can’t see pictures or scanned pages. Choose one that sees pictures.",
  refused: "The provider refused a picture or scan, so the task goes on without it.",
  crowdedOut: "Earlier pictures were dropped to make room. The model can read them again.",
  page: (page: number): string => `Page ${number(page)}`,
  slide: (slide: number): string => `Slide ${number(slide)}`,
  hidden: (sheet: string): string => `${sheet} (hidden)`,
  sameCells: "No cell’s content changed.",

  attach: {
    button: "Attach files",
    about: "Attach files. You can also drop or paste them, or type @ for a file of this folder.",
    list: "Attachments",
    remove: (name: string): string => `Remove ${name}`,
    pasted: "Pasted picture",
    files: "Files in this folder",
    noMatch: "No file matches.",
    unread: "It could not be read.",
  },

  instructions: {
    this_folder: "Instructions for this folder",
    all_folders: "Instructions for all folders",
    about: {
      this_folder: "The model reads these with every task here. They are kept in the file AGENTS.md.",
      all_folders: "The model reads these with every task. They can’t change what Kalfa allows.",
    },
    example: "For example: Write amounts in euros. Never change the files in “originals”.",
    save: "Save",
    saved: "Saved. They apply from the next task.",
  },
};
