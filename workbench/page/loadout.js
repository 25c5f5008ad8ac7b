// The left column: whose numbers these are, and what is being tried on them.

import { fill, find, h, numberInput, readable, span } from "./dom.js";
import { picker } from "./picker.js";
import { change, events, slot, state, untouched, view } from "./state.js";

const owners = find("owner", HTMLSelectElement);

/** @param {Who} owner */
export function chooseOwner(owner) {
  // What is being tried goes along, unless that has stopped working.
  const isBroken = slot().error !== null;
  return change((it) => Object.assign(it, isBroken ? untouched(owner) : { owner, detach: [], bases: {} }));
}

/** @param {Status} status */
export function listOwners({ archetypes, saved, live }) {
  const option = (/** @type {Who} */ who, /** @type {string} */ name) =>
    h("option", { value: JSON.stringify(who) }, name);
  const named = (/** @type {Status["live"][0]} */ [id, archetype]) => `${archetype ?? "no archetype"} #${id}`;
  /** @type {[string, HTMLOptionElement[]][]} */
  const groups = [
    ["In the game", live.map((it) => option({ live: it[0] }, named(it)))],
    ["In the save", saved.map((it) => option({ saved: it[0] }, named(it)))],
    [
      "Archetypes",
      [...archetypes, null].map((archetype) => option({ archetype }, archetype ?? "no archetype")),
    ],
  ];
  fill(
    "owner",
    groups.map(([label, options]) => options.length > 0 && h("optgroup", { label }, ...options)),
  );
  owners.value = JSON.stringify(slot().subject.owner);
}

/**
 * @param {string} ariaLabel
 * @param {(subject: Subject) => void} edit
 */
function cross(ariaLabel, edit) {
  const onclick = () => change(edit).then(() => find("bundle", HTMLElement).focus());
  return h("button", { className: "cross", ariaLabel, title: ariaLabel, onclick }, "×");
}

/** The cards of the bundles that the owner has itself. @param {Slot} it */
function ownBundles({ sheet, subject }) {
  const waiting = subject.detach.map((it) => JSON.stringify(it));
  return (sheet?.own ?? []).map(({ key, name, params }, index) => {
    const place = waiting.indexOf(JSON.stringify([key, name]));
    if (place >= 0) waiting[place] = "";
    const title = name ?? key ?? "made in code";
    const onchange = () =>
      change((it) => (place < 0 ? it.detach.push([key, name]) : it.detach.splice(place, 1)));
    const box = h("input", { id: `own-${index}`, type: "checkbox", checked: place < 0, onchange });
    const notes = [key !== title && key, ...params.map(([param, value]) => `${param} ${readable(value)}`)];
    return h(
      "li",
      {},
      h("label", { className: "head" }, span("mono", title), box),
      ...notes.map((it) => it && span("muted", it)),
    );
  });
}

/** @param {Slot} it */
function addedBundles({ sheet, subject, error }) {
  return subject.attach.map(({ bundle }, index) => {
    const { params = [], unmet = [] } = (error === null && sheet?.added[index]) || {};
    const inputs = params.map(([name, value]) => {
      const changed = (/** @type {number | null} */ value) =>
        change(({ attach }) =>
          value === null ? delete attach[index].params[name] : (attach[index].params[name] = value),
        );
      return h(
        "label",
        { className: "head muted" },
        name,
        numberInput(`param-${index}-${name}`, name, value, changed),
      );
    });
    const head = h(
      "div",
      { className: "head" },
      span("mono", bundle),
      cross(`Detach ${bundle}`, (it) => it.attach.splice(index, 1)),
    );
    return h("li", {}, head, ...inputs, ...unmet.map((it) => span("warning", it)));
  });
}

/** @param {Subject} subject */
function basesAndLabels({ bases, labels }) {
  const set = Object.entries(bases).map(([name, value]) => {
    const reset = cross(`Reset ${name}`, (it) => delete it.bases[name]);
    return h("li", {}, h("div", { className: "head" }, span("mono", `${name} = ${readable(value)}`), reset));
  });
  const chips = [...new Set([...state.catalog.labels, ...labels])].map((label) => {
    const isOn = labels.includes(label);
    const onclick = () =>
      change((it) => (it.labels = isOn ? labels.filter((it) => it !== label) : [...labels, label]));
    return h("button", { id: `label-${label}`, ariaPressed: String(isOn), onclick }, label);
  });
  return [
    ...(set.length ? [h("h2", {}, "Bases that are set"), h("ul", { className: "cards" }, ...set)] : []),
    ...(chips.length ? [h("h2", {}, "Labels of the read"), h("div", { className: "chips" }, ...chips)] : []),
  ];
}

events.addEventListener("sheet", () => {
  const it = slot();
  owners.value = JSON.stringify(it.subject.owner);
  [0, 1].forEach(
    (place) => (find(`slot-${place}`, HTMLElement).ariaPressed = String(place === state.active)),
  );
  find("compare", HTMLElement).ariaPressed = String(state.isComparing);
  fill("attached", [...ownBundles(it), ...addedBundles(it)]);
  fill("changes", [
    it.error && h("p", { className: "error", role: "alert" }, it.error),
    ...basesAndLabels(it.subject),
  ]);
});

owners.onchange = () => chooseOwner(JSON.parse(owners.value));
[0, 1].forEach(
  (place) => (find(`slot-${place}`, HTMLElement).onclick = () => view(place, state.isComparing)),
);
find("compare", HTMLElement).onclick = () => view(state.slots[1] ? state.active : 1, !state.isComparing);
picker("bundle", () =>
  state.catalog.bundles.map(([name, note]) => ({
    name,
    note,
    pick: () => change((it) => it.attach.push({ bundle: name, params: {} })),
  })),
);
