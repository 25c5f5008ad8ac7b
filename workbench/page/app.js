// Starts the page, and has its keys, its theme and the opening of saves.

import "./detail.js";
import "./table.js";
import { openSave, words } from "./api.js";
import { find, toast } from "./dom.js";
import { chooseOwner } from "./loadout.js";
import { refresh } from "./state.js";
import { poll, showStatus } from "./status.js";

/** By key, the id of what it presses or goes to. @type {Record<string, string>} */
const KEYS = {
  "/": "search",
  b: "bundle",
  o: "owner",
  p: "base",
  e: "find",
  c: "compare",
  1: "slot-0",
  2: "slot-1",
};

document.onkeydown = (event) => {
  const typing = event.target instanceof HTMLElement && event.target.closest("input, textarea, select");
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (typing instanceof HTMLElement && event.key === "Escape") typing.blur();
  const target = !typing && document.getElementById(KEYS[event.key]);
  if (!target) return;
  event.preventDefault();
  if (target instanceof HTMLButtonElement) target.click();
  else target.focus();
  if (target instanceof HTMLInputElement) target.select();
};

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";
find("theme", HTMLElement).onclick = () => {
  const isDark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.style.colorScheme);
};

const file = find("save", HTMLInputElement);
find("open", HTMLElement).onclick = () => file.click();
file.onchange = async () => {
  const save = file.files?.[0];
  if (!save) return;
  try {
    const status = await openSave(save);
    await showStatus(status);
    if (status.saved.length) await chooseOwner({ saved: status.saved[0][0] });
    else toast("No owner in this save has attributes.");
    await refresh(false);
  } catch (error) {
    toast(`${save.name}: ${words(error)}`);
  }
  file.value = "";
};

poll();
