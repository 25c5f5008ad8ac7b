// Starts `attributes serve`, and headless Chromium on its page.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

/**
 * The binary is the debug build, or `ATTRIBUTES`. The browser is `chromium` on the path, or `CHROMIUM`.
 * @param {string} folder Where to run it.
 * @param {string[]} parameters
 */
export async function serve(folder, ...parameters) {
  const binary = process.env.ATTRIBUTES ?? `${import.meta.dirname}/../../target/debug/attributes`;
  const server = spawn(binary, ["serve", "--port", "0", ...parameters], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => server.kill());
  const url = /http\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(10_000);

  /** Errors in the page, and requests that leave its server. @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (it) => it.text().includes("Content Security Policy") && troubles.push(it.text()));
  page.on("request", (it) => it.url().startsWith(url) || troubles.push(it.url()));
  await page.goto(url);
  await page.locator("#plot svg").waitFor();
  const stop = async () => {
    await browser.close();
    server.kill();
  };
  return { page, troubles, stop };
}
