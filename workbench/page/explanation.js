// The tree of a value.

import { baseName, h, number, span } from "./dom.js";
import { edit } from "./editor.js";
import { choose } from "./state.js";

/** The inputs that have been unfolded, by their way from the root. They stay so as numbers change. */
const unfolded = new Set();

/** @param {Place | null} place */
function link(place) {
  const properties = place && { className: "link place", title: "Edit this", onclick: () => edit(place) };
  return place && properties && h("button", properties, `${baseName(place.file)}:${place.line}`);
}

/**
 * @param {string} label
 * @param {number | null} value
 * @param {import("./dom.js").Child[]} about
 * @param {Place | null} place
 * @param {string} [className]
 */
function line(label, value, about, place, className = "") {
  const cells = [
    span("tag", label),
    value === null ? span("number", "–") : number(value),
    span("about", ...about),
    link(place),
  ];
  return h("div", { className: `line ${className}` }, ...cells);
}

/**
 * The engine's words, with what they quote set as code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {Contribution} it */
function contribution(it) {
  const about = [
    ...(it.formula ? [h("code", {}, it.formula), " "] : []),
    span("muted", "from ", ...prose(it.from)),
    ...(it.condition && !it.why_not ? [span("muted", " when "), h("code", {}, it.condition)] : []),
    it.description && span("muted block", it.description),
    it.why_not && span("warning block", "Not counted: ", ...prose(it.why_not)),
  ];
  return line(it.tag, it.value, about, it.place, it.why_not ? "uncounted" : "");
}

/**
 * How an attribute comes to its value, and each of its inputs, folded.
 * @param {Explained[]} all
 * @param {number} index
 * @param {string} way
 * @returns {HTMLElement}
 */
export function tree(all, index, way) {
  const it = all[index];
  const source = it.formula ? h("code", {}, it.formula) : it.is_set && span("muted", "as set");
  const isStacked = it.modifiers.some((it) => !it.why_not) || it.stacked !== it.base;
  const inputs = it.inputs.map((input) => {
    const { attribute, value, owner } = all[input];
    const own = `${way}/${attribute}`;
    const go = h(
      "button",
      { className: "link place", ariaLabel: `Go to ${attribute}`, onclick: () => choose(attribute) },
      "go to",
    );
    const isOurs = owner === all[0].owner;
    const summary = h(
      "summary",
      { id: `input-${own}` },
      span("mono", attribute),
      !isOurs && span("muted", `of #${owner}`),
      number(value),
      isOurs && /^[^.(]*$/.test(attribute) && go,
    );
    const details = h("details", { open: unfolded.has(own) }, summary);
    const unfold = () =>
      details.open && details.childElementCount === 1 && details.append(tree(all, input, own));
    details.ontoggle = () => {
      unfolded[details.open ? "add" : "delete"](own);
      unfold();
    };
    unfold();
    return details;
  });
  const isLink = it.attribute.includes(".");
  return h(
    "div",
    { className: "tree" },
    !(isLink && inputs.length) && line(isLink ? "unbound" : "base", it.base, [source], it.place),
    ...it.modifiers.map(contribution),
    isStacked &&
      !isLink &&
      line("stacked", it.stacked, [span("muted", "by "), h("code", {}, it.model)], null, "total"),
    it.rounded !== null && it.rounded !== it.stacked && line("rounded", it.rounded, [], null),
    it.bound &&
      line(
        it.bound.side,
        it.bound.value,
        [span("warning", it.bound.side === "min" ? "Raised to it" : "Held to it")],
        it.bound.place,
      ),
    ...it.faults.map((fault) => h("p", { className: "error" }, ...prose(fault))),
    ...inputs,
  );
}
