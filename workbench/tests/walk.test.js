// A designer's walk through the page, on a copy of the example game. Each step goes on from the last.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "./browser.js";

const ROOT = join(import.meta.dirname, "../..");

/**
 * A page on a copy of a folder of the project, and ways to work it.
 * @param {import("node:test").TestContext} t
 * @param {string} source
 */
async function start(t, source) {
  const folder = mkdtempSync(join(tmpdir(), "workbench-"));
  cpSync(join(ROOT, source), folder, { recursive: true });
  const { page, troubles, stop } = await serve(folder, "rules.toml");
  t.after(async () => {
    await stop();
    rmSync(folder, { recursive: true });
    assert.deepEqual(troubles, []);
  });
  const read = (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8");
  return {
    page,
    folder,
    read,
    /** @param {string} name @param {string} old @param {string} text */
    rewrite: (name, old, text) => writeFileSync(join(folder, name), read(name).replace(old, text)),
    /** @param {string} selector @param {string | RegExp} hasText */
    shows: (selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor(),
    /** Leaves any box, presses a key, types, and enters. @param {string} key @param {string} text */
    async keys(key, text) {
      await page.keyboard.press("Escape");
      await page.keyboard.press(key);
      await page.keyboard.type(text);
      await page.keyboard.press("Enter");
    },
  };
}

test("the example game", async (t) => {
  const { page, read, rewrite, shows, keys } = await start(t, "examples/emberfall");
  /** Waits for a row's three numbers. @param {string} name @param {string[]} cells */
  const row = async (name, ...cells) => {
    for (const [place, cell] of cells.entries()) {
      await page
        .locator(`tr[data-name=${name}] td:nth-of-type(${place + 2})`)
        .getByText(cell, { exact: true })
        .waitFor();
    }
  };

  await t.test("equips a warden by keyboard, and shows what moved", async () => {
    await page.selectOption("#owner", { label: "warden" });
    await shows("tr[data-name=attack]", "37");
    await keys("b", "wick");
    await row("attack", "37", "49", "+12");
    await shows("#filter-Moved", "2");
    await page.getByRole("spinbutton", { name: "plus" }).fill("2");
    await page.keyboard.press("Enter");
    await row("attack", "49", "54", "+5");
  });

  await t.test("explains a value, with what did not count, and goes to its neighbours", async () => {
    await keys("/", "attack");
    await shows("#title", "attack54");
    await shows("#why .line", /flat17.*wick_blade.*items\.toml:8/);
    await shows("#why .uncounted", "Not counted: spark >= 20 is false");
    await page.locator("#why summary", { hasText: "level" }).click({ position: { x: 20, y: 8 } });
    await shows("#why details .line", "position(xp_needed, xp)");
    await page.locator("#neighbours .readers button", { hasText: "dps" }).click();
    await shows("#title", "dps");
    await page.locator("#neighbours .inputs button").first().click();
    await shows("#title", "attack54");
  });

  await t.test("plots it against a base", async () => {
    await page.selectOption("#base", "spark");
    await page
      .locator("#plot title", { hasText: /spark \(base\): 20\s+attack \(A\): 59$/ })
      .waitFor({ state: "attached" });
  });

  await t.test("compares two loadouts", async () => {
    await page.fill("#search", "");
    await page.keyboard.press("Escape");
    await page.keyboard.press("c");
    await shows("#headings", "B − A");
    await page.getByLabel("Base of might").fill("30");
    await page.keyboard.press("Enter");
    await row("attack", "54", "78", "+24");
    await shows("#plot text", "attack (B)");
    assert.equal(await page.locator("#plot polyline").count(), 2);
    await page.click("#compare");
    await page.click("#slot-0");
  });

  await t.test("edits a formula in its file, and refuses one that is invalid", async () => {
    const before = read("items.toml");
    await page.locator("#why .place", { hasText: "items.toml:8" }).click();
    await page.locator("textarea:focus").fill("12 + temper[plsu]");
    await page.keyboard.press("Enter");
    await shows("output.error", "did you mean `plus`?");
    assert.equal(read("items.toml"), before);
    await page.locator("textarea:focus").fill("20 + temper[plus]");
    await page.keyboard.press("Enter");
    await row("attack", "54", "62", "+8");
    assert.equal(read("items.toml"), before.replace("12 + temper", "20 + temper"));
  });

  await t.test("never writes over a change on disk, and follows that", async () => {
    rewrite("items.toml", "20 + temper", "30 + temper");
    await page.locator("textarea:focus").fill("1");
    await page.keyboard.press("Enter");
    await shows("output.error", "changed on disk");
    assert.match(read("items.toml"), /30 \+ temper/);
    await page.keyboard.press("Escape");
    await row("attack", "62", "72", "+10");
  });

  await t.test("keeps the last good rules while a file is broken", async () => {
    rewrite("rules.toml", "might * 2", "mihgt * 2");
    await shows("#problems", /rules\.toml:\d+:\d+ unknown attribute `mihgt`/);
    await keys("b", "hood");
    await row("armor", "9", "15", "+6");
    rewrite("rules.toml", "mihgt * 2", "might * 3");
    await row("attack", "72", "90", "+18");
    assert.equal(await page.locator("#problems").textContent(), "");
  });

  await t.test("shows names as text", async () => {
    const name = "<img src=x onerror=alert(1)>";
    const added = `[bundles."${name}"]\nmodifiers = [{ attribute = "attack", value = 1, description = "<b>b</b>" }]\n`;
    rewrite("items.toml", "[bundles.frostbite]", `${added}[archetypes."${name}"]\n[bundles.frostbite]`);
    await page.locator("#owner option", { hasText: name }).waitFor({ state: "attached" });
    await keys("b", "img");
    await shows("#why", `from ${name}<b>b</b>`);
    assert.equal(await page.locator("main img, main b").count(), 0);
  });
});

test("an owner of a save", async (t) => {
  const { page, folder, shows } = await start(t, "tests/golden/format-1");
  await page.setInputFiles("#save", join(folder, "rules.toml"));
  await shows("#toast", "this is not a save");
  await page.setInputFiles("#save", join(folder, "save.bin"));
  await shows("#problems", "only the game has the hook `blessing`");
  await page.selectOption(
    "#owner",
    await page.locator("#owner [label='In the save'] option").last().getAttribute("value"),
  );
  await page.locator("#attached input[type=checkbox]").first().uncheck();
  await page.locator("tr.moved").first().waitFor();
});
