// A search box with a list of choices under it.

import { fill, find, h, span } from "./dom.js";

const MAX_CHOICES = 40;

/**
 * Whether every word of a search is in a name.
 * @param {string} search
 * @param {string} name
 */
export function matches(search, name) {
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => name.toLowerCase().includes(word));
}

/**
 * @param {string} id That of the input. The list has it too, with `-choices`.
 * @param {() => { name: string, note: string | null, pick: () => void }[]} all
 */
export function picker(id, all) {
  const [input, list] = [find(id, HTMLInputElement), find(`${id}-choices`, HTMLElement)];
  let place = 0;
  Object.assign(input, { role: "combobox", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);

  const close = () => {
    input.ariaExpanded = "false";
    fill(list.id, []);
  };
  const open = () => {
    const found = all().filter((it) => matches(input.value, it.name));
    if (input.value) found.sort((a, b) => a.name.length - b.name.length);
    const choices = found.slice(0, MAX_CHOICES).map(({ name, note, pick }, index) => {
      const onclick = () => {
        input.value = "";
        close();
        pick();
      };
      const properties = { id: `${id}-${index}`, role: "option", onclick, onmousedown: () => false };
      return h("li", properties, span("mono", name), note && span("muted", note));
    });
    place = Math.max(0, Math.min(place, choices.length - 1));
    const more =
      found.length > MAX_CHOICES
        ? `and ${found.length - MAX_CHOICES} more`
        : !found.length && "Nothing matches";
    fill(list.id, [...choices, more && h("li", { className: "muted" }, more)]);
    input.ariaExpanded = "true";
    input.setAttribute("aria-activedescendant", `${id}-${place}`);
    choices[place]?.setAttribute("aria-selected", "true");
    choices[place]?.scrollIntoView({ block: "nearest" });
  };

  input.oninput = input.onclick = () => {
    place = 0;
    open();
  };
  input.onblur = close;
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      place = list.childElementCount ? place + step : 0;
      open();
    } else if (event.key === "Enter") {
      event.preventDefault();
      document.getElementById(`${id}-${place}`)?.click();
    }
  };
}
