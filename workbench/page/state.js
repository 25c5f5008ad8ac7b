// All that the page remembers, and keeping its numbers up to date. The server remembers none of it.

import { ask, words } from "./api.js";
import { toast } from "./dom.js";

/**
 * @param {Who} owner
 * @returns {Subject}
 */
export function untouched(owner) {
  return { owner, bases: {}, detach: [], attach: [], labels: [] };
}

/** @param {Subject} subject @returns {Slot} */
function slotOf(subject) {
  return { subject, sheet: null, before: new Map(), error: null };
}

export const state = {
  /** @type {Catalog} */
  catalog: { bundles: [], labels: [], definitions: [] },
  /** B starts as a copy of A, when it is first wanted. */
  slots: [slotOf(untouched({ archetype: null }))],
  active: 0,
  isComparing: false,
  /** @type {string | null} */
  chosen: null,
};

/** Tells `sheet` when values have come, and `chosen` when another attribute has been picked. */
export const events = new EventTarget();

export function slot() {
  return state.slots[state.active];
}

/** The loadouts that are shown, each with its letter. @returns {[string, Slot][]} */
export function shown() {
  /** @type {[string, Slot][]} */
  const all = state.slots.map((it, place) => ["AB"[place], it]);
  return state.isComparing ? all : [all[state.active]];
}

/** @param {Sheet | null} sheet */
export function valuesOf(sheet) {
  return new Map(sheet?.rows.map((row) => [row.name, row.value]));
}

let queue = Promise.resolve();

/**
 * Runs work after all that came before, so that a slow answer cannot overtake a later one.
 * @param {() => Promise<void>} work
 */
function inTurn(work) {
  queue = queue.then(work).catch((error) => toast(words(error)));
  return queue;
}

/**
 * Says whether anything is new.
 * @param {Slot} it
 * @param {Subject} subject
 */
async function load(it, subject) {
  const sheet = await ask("sheet", { subject });
  const isNew = it.error !== null || JSON.stringify(sheet) !== JSON.stringify(it.sheet);
  const isSameOwner = JSON.stringify(subject.owner) === JSON.stringify(it.subject.owner);
  if (isNew || subject !== it.subject) it.before = valuesOf(isSameOwner ? it.sheet : null);
  Object.assign(it, { subject, sheet, error: null });
  return isNew;
}

function announce() {
  const rows = slot().sheet?.rows ?? [];
  if (!rows.some((row) => row.name === state.chosen)) {
    state.chosen = (rows.find((row) => row.base === null) ?? rows[0])?.name ?? null;
  }
  events.dispatchEvent(new Event("sheet"));
}

/**
 * Changes the active loadout, unless the engine refuses the result.
 * @param {(subject: Subject) => void} edit
 */
export function change(edit) {
  const it = slot();
  return inTurn(async () => {
    const subject = structuredClone(it.subject);
    edit(subject);
    await load(it, subject).catch((error) => {
      // One that the rules have outdated may need several steps to mend.
      if (it.error === null) toast(words(error));
      else Object.assign(it, { subject, error: words(error) });
    });
    announce();
  });
}

/**
 * Asks for the values again.
 * @param {boolean} isForced Whether to draw them even if they are the same.
 */
export function refresh(isForced) {
  return inTurn(async () => {
    const fail = (/** @type {Slot} */ it, /** @type {string} */ error) =>
      it.error !== error && Boolean((it.error = error));
    const news = state.slots.map((it) => load(it, it.subject).catch((error) => fail(it, words(error))));
    if ((await Promise.all(news)).includes(true) || isForced) announce();
  });
}

/**
 * @param {number} active
 * @param {boolean} isComparing
 */
export function view(active, isComparing) {
  return inTurn(async () => {
    if (active === 1 || isComparing) state.slots[1] ??= { ...state.slots[0], before: new Map() };
    Object.assign(state, { active, isComparing });
    announce();
  });
}

/** @param {string} attribute */
export function choose(attribute) {
  if (!slot().sheet?.rows.some((row) => row.name === attribute)) return;
  state.chosen = attribute;
  events.dispatchEvent(new Event("chosen"));
}
