// Asking the engine. The page works out no number of its own.

/**
 * @param {string} path
 * @param {BodyInit} body
 */
async function post(path, body) {
  const response = await fetch(path, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * @template {keyof Questions} K
 * @param {K} question
 * @param {Questions[K][0]} details
 * @returns {Promise<Questions[K][1]>}
 */
export function ask(question, details) {
  return post("ask", JSON.stringify({ ask: question, ...details }));
}

/**
 * @param {File} file
 * @returns {Promise<Status>}
 */
export function openSave(file) {
  return post("save", file);
}

/** @param {unknown} error */
export function words(error) {
  return error instanceof Error ? error.message : String(error);
}
