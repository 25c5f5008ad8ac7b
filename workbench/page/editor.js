// The dialog in which the values of one definition are edited.

import { ask, words } from "./api.js";
import { baseName, fill, find, h, span, toast } from "./dom.js";
import { picker } from "./picker.js";
import { state } from "./state.js";
import { showStatus } from "./status.js";

const dialog = find("editor", HTMLDialogElement);

/**
 * @param {Path & { fields: Field[] }} definition
 * @param {Field} field
 */
function row({ file, path: { length: depth }, fields }, field) {
  const { path, text, line, is_chosen } = field;
  const keys = path.slice(Math.min(depth, path.length - 1));
  const label = keys.map((key, index) => (/^\d+$/.test(key) ? `[${key}]` : index ? `.${key}` : key)).join("");
  const input = h("textarea", { rows: 1, spellcheck: false, defaultValue: text, autofocus: is_chosen });
  const outcome = h("output", {});
  input.oninput = () =>
    Object.assign(outcome, {
      className: "muted",
      textContent: input.value === input.defaultValue ? "" : "Not saved yet",
    });
  input.onkeydown = async (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    const typed = input.value;
    /** @type {[string[], string][]} */
    const shown = fields.map((it) => [it.path, it.text]);
    try {
      const status = await ask("edit", { file, path, shown, text: typed });
      const saved = await ask("definition", { at: { file, path } });
      input.defaultValue = field.text = saved.fields.find((it) => it.is_chosen)?.text ?? typed;
      Object.assign(outcome, { className: "up", textContent: "Saved" });
      await showStatus(status);
    } catch (error) {
      Object.assign(outcome, { className: "error", textContent: words(error) });
      const onclick = () => edit({ file, path: path.slice(0, depth) });
      if (words(error).includes("changed on disk"))
        outcome.append(" ", h("button", { onclick }, "Show it as it is now"));
    }
  };
  return h(
    "label",
    { className: "field" },
    span("mono", label),
    input,
    span("muted", `line ${line}`),
    outcome,
  );
}

/**
 * Opens the dialog on a definition, or on the search for one.
 * @param {Place | Path | null} at
 */
export async function edit(at) {
  try {
    const found = at && (await ask("definition", { at }));
    const title =
      found && h("h2", {}, span("mono", found.path.join(".")), span("muted", baseName(found.file)));
    fill("fields", [title, ...(found?.fields.map((it) => row(found, it)) ?? [])]);
    dialog.showModal();
    const first = dialog.querySelector("textarea[autofocus]") ?? dialog.querySelector("textarea");
    if (first instanceof HTMLTextAreaElement) {
      first.focus();
      first.select();
    }
  } catch (error) {
    toast(words(error));
  }
}

find("find", HTMLElement).onclick = () => edit(null);
find("close", HTMLElement).onclick = () => dialog.close();
picker("definition", () =>
  state.catalog.definitions.map((it) => ({
    name: it.path.join("."),
    note: baseName(it.file),
    pick: () => edit(it),
  })),
);
