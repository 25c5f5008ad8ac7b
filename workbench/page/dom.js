// Making elements. Strings only ever become text nodes, so no name from the rules is taken for markup.

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function span(className, ...children) {
  return h("span", { className }, ...children);
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} "${id}"`);
  return element;
}

/**
 * Replaces what an element holds. The focus goes to whatever has the id that had it.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, children) {
  const [parent, active] = [find(id, HTMLElement), document.activeElement];
  const focused = parent.contains(active) && active?.id;
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * To ten digits, which hides the noise of binary fractions.
 * @param {number} value
 */
export function readable(value) {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(10)));
}

/**
 * A number, with all its digits under the pointer.
 * @param {number} value
 * @param {string} [className]
 */
export function number(value, className = "") {
  const shown =
    Math.abs(value) >= 1 && !Number.isInteger(value)
      ? Number(value.toFixed(4))
      : Number(value.toPrecision(4));
  const textContent = Number.isInteger(value) ? String(value) : String(shown);
  return h("span", { className: `number ${className}`, title: String(value), textContent });
}

/**
 * An input that tells of each number entered, and with null that it was emptied.
 * @param {string} id
 * @param {string} ariaLabel
 * @param {number} value
 * @param {(value: number | null) => void} changed
 */
export function numberInput(id, ariaLabel, value, changed) {
  const input = h("input", { id, ariaLabel, type: "number", step: "any", defaultValue: readable(value) });
  input.onchange = () => changed(Number.isFinite(input.valueAsNumber) ? input.valueAsNumber : null);
  return input;
}

/**
 * A name that can wrap after each underscore.
 * @param {string} name
 */
export function breakable(name) {
  return name.split(/(?<=_)/).flatMap((part, index) => (index ? [h("wbr", {}), part] : [part]));
}

/** @param {string} path */
export function baseName(path) {
  return path.replace(/.*[\\/]/, "");
}

let timer = 0;

/** @param {string} message */
export function toast(message) {
  fill("toast", [message]);
  clearTimeout(timer);
  timer = setTimeout(() => fill("toast", []), 6000);
}
