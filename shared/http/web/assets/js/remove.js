import { apiDelete, itemPath } from "./api.js";
import { forget } from "./memory.js";

/**
 * Deletes an item after asking, and reports whether it is gone.
 * @param {string} id
 * @param {string} [token]
 * @param {string} [ref]
 */
export async function removeItem(id, token, ref) {
  if (!confirm(`Delete ${id}? Its link will stop working, and this cannot be undone.`)) return false;
  await apiDelete(itemPath(id), { token, ref });
  forget(id, token);
  return true;
}
