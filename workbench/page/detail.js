// The right column: the chosen value, why it is so, its neighbours and its plot.

import { ask, words } from "./api.js";
import { breakable, fill, find, h, number, readable, span } from "./dom.js";
import { tree } from "./explanation.js";
import { choose, events, shown, slot, state } from "./state.js";

const base = find("base", HTMLSelectElement);
const ends = ["from", "to"].map((id) => find(id, HTMLInputElement));
/** Only the answer to the latest question of each kind is drawn. */
const latest = { detail: 0, plot: 0 };

/**
 * @param {Neighbour[]} all
 * @param {string} className
 * @param {string} none
 */
function column(all, className, none) {
  const nodes = all.map(({ name, value }) =>
    h(
      "li",
      {},
      h(
        "button",
        { className: "node", title: name, onclick: () => choose(name) },
        span("mono", ...breakable(name)),
        number(value),
      ),
    ),
  );
  return nodes.length ? h("ul", { className }, ...nodes) : span(`muted none ${className}`, none);
}

/**
 * Says whether the base to plot against has had to change.
 * @param {string[]} bearing The bases that bear on the attribute, the nearest first.
 */
function listBases(bearing) {
  const all = (slot().sheet?.rows ?? []).filter((row) => row.base !== null).map((row) => row.name);
  const old = base.value;
  for (const [id, names] of /** @type {const} */ ([
    ["bearing", bearing],
    ["all-bases", all],
  ])) {
    const group = find(id, HTMLElement);
    if (group.dataset.names !== names.join())
      fill(
        id,
        names.map((name) => h("option", { value: name }, name)),
      );
    group.dataset.names = names.join();
  }
  const isKept = bearing.includes(old) || (base.dataset.of === state.chosen && all.includes(old));
  base.dataset.of = state.chosen ?? "";
  base.value = isKept ? old : (bearing[0] ?? all[0] ?? "");
  if (!isKept) ends.forEach((it) => (it.value = ""));
  return !isKept;
}

async function drawPlot() {
  const [turn, attribute] = [++latest.plot, state.chosen];
  if (attribute === null || !base.value) return fill("plot", [span("muted", "There is no base to vary.")]);
  const [from, to] = ends.map((it) => (Number.isFinite(it.valueAsNumber) ? it.valueAsNumber : null));
  /** @type {[string, Subject][]} */
  const subjects = shown().map(([letter, it]) => [letter, it.subject]);
  try {
    const plot = await ask("plot", { subjects, attribute, base: base.value, from, to });
    if (turn !== latest.plot) return;
    [ends[0].placeholder, ends[1].placeholder] = [readable(plot.from), readable(plot.to)];
    const svg = new DOMParser().parseFromString(plot.svg, "image/svg+xml").documentElement;
    svg.ariaLabel = `${attribute} against ${base.value}`;
    fill("plot", [svg, ...plot.warnings.map((it) => h("p", { className: "error" }, it))]);
  } catch (error) {
    if (turn === latest.plot) fill("plot", [h("p", { className: "error" }, words(error))]);
  }
}

async function draw() {
  const [turn, attribute] = [++latest.detail, state.chosen];
  find("detail", HTMLElement).classList.toggle("stale", slot().error !== null);
  if (attribute === null) return fill("title", [span("muted", "These rules have no attributes.")]);
  // The base mostly stays, so its plot need not wait for the rest.
  const isPlotting = base.dataset.of === attribute && Boolean(drawPlot());
  try {
    const { description, explanation, inputs, readers, bases } = await ask("detail", {
      subject: slot().subject,
      attribute,
    });
    if (turn !== latest.detail) return;
    const value = explanation[0].value;
    const title = h(
      "h2",
      {},
      span("mono", attribute),
      number(value),
      state.slots[1] && span("pill", "AB"[state.active]),
    );
    fill("title", [title, description && h("p", { className: "muted" }, description)]);
    fill("why", [tree(explanation, 0, attribute)]);
    const centre = h(
      "div",
      { className: "node centre", title: attribute },
      span("mono", ...breakable(attribute)),
      number(value),
    );
    fill("neighbours", [
      column(inputs, "inputs", "Reads nothing"),
      centre,
      column(readers, "readers", "Read by nothing"),
    ]);
    if (listBases(bases) || !isPlotting) await drawPlot();
  } catch (error) {
    if (turn === latest.detail) fill("why", [h("p", { className: "error" }, words(error))]);
  }
}

events.addEventListener("sheet", draw);
events.addEventListener("chosen", draw);
base.onchange = () => {
  ends.forEach((it) => (it.value = ""));
  return drawPlot();
};
ends.forEach((it) => (it.onchange = drawPlot));
