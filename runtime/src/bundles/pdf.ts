// pdf-lib, changed so that every Latin letter survives and nothing is lost or left behind without a word.

import * as fontkit from "@cantoo/fontkit";
import * as library from "@cantoo/pdf-lib";
import {
  CustomFontSubsetEmbedder,
  PDFArray,
  PDFDict,
  PDFDocument,
  PDFFont,
  PDFName,
  PDFRef,
  PDFStream,
} from "@cantoo/pdf-lib";
import { ask, askBytes } from "../host";
import { withKnownNames } from "../known";

type Face = ReturnType<typeof fontkit.create> & { hasGlyphForCodePoint: (code: number) => boolean };

/** Where each family starts in `work/src/fonts.rs`. */
const FAMILIES: Record<string, number> = { Helvetica: 4, Times: 8, Courier: 12 };
/** A ligature would be one letter to whoever copies or searches the text. */
const FEATURES = { liga: false, clig: false };

const note = (text: string): void => ask({ op: "note" }, text);
const { load, create, prototype } = PDFDocument;
const { embedFont, embedStandardFont, save, copyPages, getForm, removePage } = prototype;
const faces = new Map<number, [Face, Uint8Array]>();

/** The standard fonts hold only Western European letters, so Kalfa's own of the same widths stand in. */
function standIn(document: PDFDocument, name: string): PDFFont | undefined {
  const first = FAMILIES[name.split("-")[0] ?? ""];
  if (first === undefined) return undefined;
  const index = first + Number(name.includes("Bold")) + 2 * Number(/Italic|Oblique/.test(name));
  if (!faces.has(index)) {
    const bytes = new Uint8Array(askBytes({ op: "font", index }));
    faces.set(index, [fontkit.create(bytes) as Face, bytes]);
  }
  const [face, bytes] = faces.get(index) as [Face, Uint8Array];
  const embedder: CustomFontSubsetEmbedder = Reflect.construct(CustomFontSubsetEmbedder, [
    face,
    bytes,
    undefined,
    FEATURES,
  ]);
  const encode = embedder.encodeText.bind(embedder);
  embedder.encodeText = (text): library.PDFHexString => {
    const missing = [...text].find((letter) => letter > " " && !face.hasGlyphForCodePoint(letter.codePointAt(0) ?? 0));
    if (missing) throw new Error(`the font has no letter ${missing}`);
    return encode(text);
  };
  const font = PDFFont.of(document.context.nextRef(), document, embedder);
  (document as unknown as { fonts: PDFFont[] }).fonts.push(font);
  return font;
}

function withFontkit(document: PDFDocument): PDFDocument {
  document.registerFontkit(fontkit as Parameters<PDFDocument["registerFontkit"]>[0]);
  return document;
}

function isSigned({ context }: PDFDocument): boolean {
  const isSignature = (object: unknown): boolean =>
    object instanceof PDFDict &&
    [object, object.get(PDFName.of("V"))].some((own) => own instanceof PDFDict && own.has(PDFName.of("ByteRange")));
  return context.enumerateIndirectObjects().some(([, object]) => isSignature(object));
}

/** A removed page's text and pictures would otherwise stay in the file. */
function dropUnused({ context }: PDFDocument): void {
  const used = new Set<PDFRef>();
  const pending: unknown[] = Object.values(context.trailerInfo);
  for (let object = pending.pop(); pending.length > 0 || object; object = pending.pop()) {
    if (object instanceof PDFRef && !used.has(object)) {
      used.add(object);
      pending.push(context.lookup(object));
    } else if (object instanceof PDFStream) pending.push(object.dict);
    else if (object instanceof PDFDict) for (const value of object.values()) pending.push(value);
    else if (object instanceof PDFArray) for (const value of object.asArray()) pending.push(value);
  }
  for (const [reference] of context.enumerateIndirectObjects()) if (!used.has(reference)) context.delete(reference);
}

PDFDocument.create = async (options): Promise<PDFDocument> => withFontkit(await create(options));

PDFDocument.load = async (file, options = {}): Promise<PDFDocument> => {
  const settings = { parseSpeed: Number.POSITIVE_INFINITY, updateMetadata: false, ...options, ignoreEncryption: true };
  const document = await load(file, settings);
  if (document.isEncrypted && options.password === undefined)
    throw new Error(
      "that PDF is encrypted against opening or changing. Ask the person for its password, and give it as {password}",
    );
  return withFontkit(document);
};

prototype.embedStandardFont = function (name, ...rest): PDFFont {
  return standIn(this, name) ?? embedStandardFont.call(this, name, ...rest);
};

prototype.embedFont = async function (font, options): Promise<PDFFont> {
  const isStandard = typeof font === "string" && library.isStandardFont(font);
  return (isStandard && standIn(this, font)) || embedFont.call(this, font, options);
};

prototype.getForm = function (): library.PDFForm {
  if (this.catalog.getAcroForm()?.dict.has(PDFName.of("XFA")) && this.catalog.has(PDFName.of("NeedsRendering")))
    throw new Error("that is a dynamic XFA form, which only Adobe's own programs can fill");
  return getForm.call(this);
};

const removedPages = new WeakMap<PDFDocument, library.PDFPage[]>();

prototype.removePage = function (index): void {
  const page = this.getPage(index);
  removePage.call(this, index);
  // The library forgets the page, which would damage the file if it were put back in.
  this.context.assign(page.ref, page.node);
  removedPages.set(this, [...(removedPages.get(this) ?? []), page]);
};

/** A bookmark or a form would keep a removed page's content in the file. One that was put back in stays whole. */
function emptyRemovedPages(document: PDFDocument): void {
  const staying = new Set(document.getPages().map(({ ref }) => ref));
  const gone = (removedPages.get(document) ?? []).filter(({ ref }) => !staying.has(ref));
  const widgets = new Set(
    gone.flatMap(({ node }) => node.Annots()?.asArray() ?? []).map((own) => document.context.lookup(own)),
  );
  const form = document.catalog.getAcroForm();
  for (const [field] of (widgets.size > 0 && form?.getAllFields()) || []) {
    const own = field instanceof library.PDFAcroTerminal ? field.getWidgets() : [];
    if (own.length === 0 || !own.every(({ dict }) => widgets.has(dict))) continue;
    form?.removeField(field);
    for (const key of ["V", "AP", "Kids"]) field.dict.delete(PDFName.of(key));
  }
  for (const { node } of gone) for (const key of ["Contents", "Resources", "Annots"]) node.delete(PDFName.of(key));
}

prototype.copyPages = function (source, indices): Promise<library.PDFPage[]> {
  if (isSigned(source)) note("Pages were copied from a signed PDF. The copies are not signed.");
  if (source.catalog.getAcroForm()?.getFields().length)
    note("Pages were copied from a form. Their fields keep their look, but may no longer be fillable.");
  if (source.catalog.has(PDFName.of("Outlines"))) note("Bookmarks are not copied with a PDF's pages.");
  return copyPages.call(this, source, indices);
};

prototype.save = async function (options = {}): Promise<Uint8Array<ArrayBuffer>> {
  if (this.catalog.getAcroForm() && isSigned(this))
    throw new Error(
      "that PDF is digitally signed, and saving would break the signature. Copy its pages to a new PDF, and tell the person",
    );
  return save.call(this, { objectsPerTick: Number.POSITIVE_INFINITY, ...options });
};

// The last step before it is written.
const preparing = prototype as unknown as { prepareForSave: (this: PDFDocument, options: unknown) => Promise<void> };
const { prepareForSave } = preparing;
preparing.prepareForSave = async function (options): Promise<void> {
  emptyRemovedPages(this);
  await prepareForSave.call(this, options);
  dropUnused(this);
};

export const pdfLib = withKnownNames("pdf-lib", { ...library });
