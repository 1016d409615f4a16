import { defineConfig } from "vite";

// The mode is a language. Each has a page of its own, so that a start doesn't parse the other's words.
export default defineConfig(({ mode }) => ({
  base: `/${mode}/`,
  build: { target: "safari16", modulePreload: false, outDir: `dist/${mode}` },
}));
