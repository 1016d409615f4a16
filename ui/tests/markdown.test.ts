// @vitest-environment jsdom
import { expect, test } from "vitest";
import { blockReader, blocks, safeHtml } from "../src/parts/markdown";

function drawn(text) {
  const element = document.createElement("div");
  element.innerHTML = blocks(text).map(safeHtml).join("");
  return element;
}

test.each(["<script>alert(1)</script>", "<pre><img src=x onerror=alert(1)>", "Put it in the <b> tag", "<!-- a -->"])(
  "HTML stays text: %s",
  (text) => {
    expect(drawn(text).textContent.trim()).toBe(text);
    expect(drawn(text).querySelectorAll(":not(p)")).toHaveLength(0);
  },
);

test("only web and mail links keep their address, and a picture becomes one", () => {
  const text =
    "[a](javascript:alert(1)) [b](file:///etc) [c](/x) [d](mailto:a@b.example) ![e](https://a.example/e.png)";
  const links = [...drawn(text).querySelectorAll("[href], [src]")].map((link) => link.outerHTML);
  expect(links).toEqual(['<a href="mailto:a@b.example">d</a>', '<a href="https://a.example/e.png">e</a>']);
});

test("lists, tables and code are drawn", () => {
  const element = drawn("3. c\n\n- [x] done\n\n| a |\n|--:|\n| 1 |\n\n```html\n<b>\n```");
  expect(element.querySelector("ol").start).toBe(3);
  expect(element.querySelector("ul").textContent).toContain("☑ done");
  expect(element.querySelector("td").align).toBe("right");
  expect(element.querySelector("pre").textContent).toBe("<b>\n");
});

test("a text that is read as it grows gives the same blocks", () => {
  const text =
    "# A\n\n1. one\n\n2. two\n\n```js\na\n\nb\n```\nTitle\n===\n\n| a |\n|---|\n| b |\n\n> c\n\nend\n\n".repeat(3);
  const read = blockReader();
  const shape = (tokens) => tokens.map(({ type, raw }) => [type, raw.trim()]);
  for (let end = 0; end <= text.length; end++) {
    expect(shape(read(text.slice(0, end)))).toEqual(shape(blocks(text.slice(0, end))));
  }
});

test.each([`${"> ".repeat(12_000)}x`, `${"- ".repeat(12_000)}x`, `${" ".repeat(400)}- x`])(
  "a text that is nested too deeply is shown as it is: %#",
  (text) => {
    expect(blocks(text)).toEqual([{ type: "code", raw: text, text }]);
  },
);
