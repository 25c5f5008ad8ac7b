// Following the server: the files on disk, and the owners of a game.

import { ask } from "./api.js";
import { baseName, fill, find, h, span } from "./dom.js";
import { listOwners } from "./loadout.js";
import { refresh, slot, state, untouched } from "./state.js";

const POLL_MILLISECONDS = 400;

/** @type {Status | null} */
let last = null;

/** @param {Problem} problem */
function describe({ message, help, place, excerpt }) {
  const where = place && span("mono", `${baseName(place.file)}:${place.line}:${place.column} `);
  const code = excerpt && h("pre", {}, excerpt[0], h("mark", {}, excerpt[1] || " "), excerpt[2]);
  return h("div", { className: "error" }, where, message, help && `; ${help}`, code);
}

/**
 * @param {string} className
 * @param {string} textContent
 */
function showHealth(className, textContent) {
  const pill = find("health", HTMLElement);
  if (pill.textContent !== textContent) Object.assign(pill, { className: `pill ${className}`, textContent });
}

/** @param {Status} status */
export async function showStatus(status) {
  const old = last;
  const has = (/** @type {(keyof Status)[]} */ ...keys) =>
    keys.some((key) => JSON.stringify(status[key]) !== JSON.stringify(old?.[key]));
  last = status;
  if (status.problems.length) showHealth("bad", "Showing the last good rules");
  else showHealth("good", status.file ? "Following the files" : "Rules from the game");
  if (has("file")) {
    fill("file", [status.file]);
    document.title = status.file ? `${baseName(status.file)} – Workbench` : "Workbench";
    find("find", HTMLElement).hidden = !status.file;
  }
  if (has("problems", "warnings")) {
    fill("problems", [
      ...status.problems.map(describe),
      ...status.warnings.map((it) => h("div", { className: "warning" }, it)),
    ]);
  }
  if (!slot().sheet && !slot().error) slot().subject = untouched(firstOwner(status));
  if (has("revision")) state.catalog = await ask("catalog", {});
  if (has("archetypes", "saved", "live")) listOwners(status);
  if (has("revision") || state.slots.some((it) => "live" in it.subject.owner)) await refresh(has("revision"));
}

/** @param {Status} status @returns {Who} */
function firstOwner({ live, saved, archetypes }) {
  if (live.length) return { live: live[0][0] };
  return saved.length ? { saved: saved[0][0] } : { archetype: archetypes[0] ?? null };
}

export async function poll() {
  try {
    await showStatus(await ask("status", {}));
  } catch {
    // Whatever answers next may be another run, with other rules.
    last = null;
    showHealth("bad", "The server is gone");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}
