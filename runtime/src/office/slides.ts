import { checkedPath } from "../host";
import { withKnownNames } from "../known";
import { checkedOptions, checkedText, OpenFile, strict } from "./file";

class Deck {
  readonly #file: OpenFile;

  constructor(path: string) {
    this.#file = new OpenFile("slides", checkedPath(path));
  }

  #change(call: object): this {
    this.#file.ask(call);
    return this;
  }

  get texts(): string[][] {
    return this.#file.ask({ act: "texts" });
  }
  get count(): number {
    return this.texts.length;
  }
  replace(old: string, text: unknown, options: { slide?: number } = {}): this {
    const { slide } = checkedOptions(options, "slide");
    return this.#change({ act: "replace", old: checkedText(old), new: checkedText(text), slide });
  }
  duplicate(slide: number): this {
    return this.#change({ act: "duplicate", slide });
  }
  move(slide: number, to: number): this {
    return this.#change({ act: "move", slide, to });
  }
  remove(slide: number): this {
    return this.#change({ act: "remove", slide });
  }
  save(path?: string): void {
    this.#file.save(path);
  }
}

export const slides = withKnownNames("slides", { open: (path: string): Deck => strict("deck", new Deck(path)) });
