// Joins the page's source and the WebAssembly at the given path into dist/cahr.html.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

/**
 * @param {string} entry
 * @param {Record<string, string>} define
 * @returns {string}
 */
function bundle(entry, define = {}) {
  const options = { entryPoints: [entry], bundle: true, minify: true, target: "es2022", define };
  return buildSync({ ...options, write: false }).outputFiles[0]?.text ?? "";
}

/**
 * @param {string} text
 * @returns {string}
 */
function digest(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

const engine = gzipSync(readFileSync(process.argv[2] ?? ""), { level: 9 }).toString("base64");
const script = bundle("page/main.ts", { WORKER_SOURCE: JSON.stringify(bundle("page/worker.ts")) });
const style = bundle("page/style.css");
// The browser itself then keeps the page from fetching or sending anything, and from running any other script.
const policy = [
  "default-src 'none'",
  `script-src ${digest(script)} 'wasm-unsafe-eval'`,
  `style-src ${digest(style)}`,
  "worker-src blob:",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");
const page = readFileSync("page/index.html", "utf8")
  .replace("@policy@", policy)
  .replace("<!-- @style@ -->", () => `<style>${style}</style>`)
  .replace(
    "<!-- @scripts@ -->",
    () => `<script type="text/plain" id="engine">${engine}</script><script>${script}</script>`,
  );

mkdirSync("dist", { recursive: true });
writeFileSync("dist/cahr.html.new", page);
renameSync("dist/cahr.html.new", "dist/cahr.html");
console.log(`web/dist/cahr.html: ${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB`);
