// The middle column: every value, and how it has moved.

import { breakable, fill, find, h, number, numberInput, span } from "./dom.js";
import { matches } from "./picker.js";
import { change, choose, events, slot, state, valuesOf } from "./state.js";

/** More rows than this take too long to draw, and are found by searching. */
const MAX_ROWS = 500;

const search = find("search", HTMLInputElement);
/** @type {"All" | "Moved" | "Bases"} */
let filter = "All";
/** The rows that are drawn, with what each was made from. One that is the same is kept, with any typing in it. */
let drawn = /** @type {Map<string, HTMLTableRowElement>} */ (new Map());

/** Each row of the active loadout, with its two values: before and after, or those of A and B. */
function pairs() {
  const it = slot();
  const [left, right] = state.isComparing
    ? state.slots.map((it) => valuesOf(it.sheet))
    : [it.before, valuesOf(it.sheet)];
  return (it.sheet?.rows ?? []).map((row) => {
    const [a = row.value, b = row.value] = [left.get(row.name), right.get(row.name)];
    return { row, a, b, isSet: Object.hasOwn(it.subject.bases, row.name), isComparing: state.isComparing };
  });
}

/** @param {ReturnType<typeof pairs>[0]} pair */
function makeRow({ row: { name, base, is_faulty }, a, b, isSet, isComparing }) {
  const changed = (/** @type {number | null} */ value) =>
    change((it) => (value === null ? delete it.bases[name] : (it.bases = { ...it.bases, [name]: value })));
  const input = base !== null && numberInput(`base-${name}`, `Base of ${name}`, base, changed);
  const pick = h(
    "button",
    { id: `row-${name}`, className: "mono name", tabIndex: -1, title: name },
    ...breakable(name),
  );
  const tone = b > a ? "up" : "down";
  const row = h(
    "tr",
    { className: a === b ? "" : "moved", onclick: () => choose(name) },
    h("th", { scope: "row" }, pick, is_faulty && span("pill bad", "fault")),
    h("td", { className: isSet ? "set" : "" }, input),
    h("td", {}, (a !== b || isComparing) && number(a, isComparing ? "" : "muted")),
    h("td", { className: "value" }, number(b)),
    h("td", {}, a !== b && span(tone, b > a ? "+" : "", number(b - a))),
  );
  row.dataset.name = name;
  return row;
}

function draw() {
  const all = pairs();
  const tests = {
    All: () => true,
    Moved: (/** @type {typeof all[0]} */ it) => it.a !== it.b,
    Bases: (/** @type {typeof all[0]} */ it) => it.row.base !== null,
  };
  const found = all.filter((it) => matches(search.value, it.row.name));
  const wanted = found.filter(tests[filter]);
  fill(
    "filters",
    /** @type {const} */ (["All", "Moved", "Bases"]).map((name) => {
      const onclick = () => {
        filter = name;
        draw();
      };
      const title = name === "Moved" && state.isComparing ? "Differ" : name;
      return h(
        "button",
        { id: `filter-${name}`, ariaPressed: String(name === filter), onclick },
        title,
        span("count", String(found.filter(tests[name]).length)),
      );
    }),
  );
  const headings = [
    "Attribute",
    "Base",
    ...(state.isComparing ? ["A", "B", "B − A"] : ["Before", "Value", "Change"]),
  ];
  fill("headings", [h("tr", {}, ...headings.map((it) => h("th", { scope: "col" }, it)))]);

  const keyed = wanted.slice(0, MAX_ROWS).map((pair) => /** @type {const} */ ([JSON.stringify(pair), pair]));
  drawn = new Map(keyed.map(([key, pair]) => [key, drawn.get(key) ?? makeRow(pair)]));
  const rest =
    wanted.length > MAX_ROWS
      ? `and ${wanted.length - MAX_ROWS} more: search to find them`
      : !wanted.length && "Nothing to show";
  const note = rest ? [h("tr", {}, h("td", { colSpan: 5, className: "note muted" }, rest))] : [];
  place([...drawn.values(), ...note]);
  find("values", HTMLElement).classList.toggle("stale", slot().error !== null);
  mark();
}

/**
 * Makes these the rows, moving none that is there already.
 * @param {HTMLElement[]} rows
 */
function place(rows) {
  const [body, kept, focused] = [find("rows", HTMLElement), new Set(rows), document.activeElement?.id];
  [...body.children].forEach((it) => it instanceof HTMLElement && !kept.has(it) && it.remove());
  let next = body.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else body.insertBefore(row, next);
  }
  // A number that the engine has refused must not stay in its box.
  body
    .querySelectorAll("input")
    .forEach(
      (it) => it !== document.activeElement && it.value !== it.defaultValue && (it.value = it.defaultValue),
    );
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Only the chosen row is a stop for the tab key. The arrows go between rows. */
function mark() {
  const rows = [...drawn.values()];
  const stop = rows.find((it) => it.dataset.name === state.chosen) ?? rows[0];
  for (const row of rows) {
    const [current, tabIndex] = [
      row.dataset.name === state.chosen ? "true" : null,
      row === stop ? "0" : "-1",
    ];
    if (row.ariaCurrent !== current) row.ariaCurrent = current;
    if (row.dataset.stop === tabIndex) continue;
    row.dataset.stop = tabIndex;
    row.querySelectorAll("button, input").forEach((it) => it.setAttribute("tabindex", tabIndex));
  }
}

/** @param {Element | null | undefined} row */
function goTo(row) {
  row?.querySelector("button")?.focus();
  row?.querySelector("button")?.click();
}

events.addEventListener("sheet", draw);
events.addEventListener("chosen", () => {
  mark();
  document.getElementById(`row-${state.chosen}`)?.scrollIntoView({ block: "nearest" });
});
search.oninput = draw;
search.onkeydown = (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  goTo(
    document.getElementById(`row-${search.value.trim()}`)?.closest("tr") ??
      find("rows", HTMLElement).firstElementChild,
  );
};
find("rows", HTMLElement).onkeydown = (event) => {
  const row = event.target instanceof HTMLButtonElement && event.target.closest("tr");
  if (!row || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
  event.preventDefault();
  goTo(event.key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling);
};
