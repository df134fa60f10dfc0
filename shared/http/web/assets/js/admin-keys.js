// Creating and revoking keys.

import { button, onSubmit } from "./action.js";
import { api, apiDelete, isTransient, whoAmI } from "./api.js";
import { byId, find, h } from "./dom.js";
import { queryOf } from "./form.js";
import { time } from "./format.js";
import { List, row } from "./list.js";

/** @typedef {{id: string, key: string, user: string, tier: string, created_at: string}} Key */

const form = find("#new-key", HTMLFormElement);
const createdKey = byId("created-key");

/** @type {List<Key>} */
const keys = new List(byId("keys"), { key: ({ id }) => id, show: keyRow, empty: "No keys yet." });

export const showKeys = () => keys.load({ path: "keys", field: "keys" });

/** @param {Key} key */
function keyRow(key) {
  return row({
    heading: h("strong", {}, key.user),
    facts: [key.tier, h("code", {}, key.id), time(key.created_at)],
    actions: [button("Revoke", () => revoke(key), "quiet danger")],
  });
}

async function create() {
  const typed = queryOf(form);
  /** @type {Key} */
  const { id, key, user } = await api("POST", "keys", { body: Object.fromEntries(typed) }).catch((error) => {
    if (isTransient(error)) showKeys(); // it may have been created all the same, and can then be revoked
    throw error;
  });
  byId("key-user").textContent = user;
  byId("secret").textContent = key;
  createdKey.dataset.id = id;
  createdKey.hidden = false;
  if (String(queryOf(form)) === String(typed)) form.reset();
  await showKeys();
}

/** @param {Key} key */
async function revoke(key) {
  // Asked now, since another tab may have signed in with another key.
  const inUse = key.tier === "admin" && (await whoAmI()).key_id === key.id;
  if (!confirm(inUse ? await ownKeyQuestion(key) : `Revoke this key of ${key.user}? Whatever uses it will stop working.`)) return;
  await apiDelete(`keys/${encodeURIComponent(key.id)}`);
  if (inUse) return location.assign("/-/sign-in?next=/-/admin");
  if (createdKey.dataset.id === key.id) createdKey.hidden = true;
  await keys.remove(key.id);
}

/**
 * Only an admin revokes, so the last admin key is always the one in use.
 * @param {Key} own
 */
async function ownKeyQuestion(own) {
  let cursor = "";
  do {
    /** @type {{keys: Key[], next: string | null}} */
    const page = await api("GET", `keys?${new URLSearchParams({ limit: "200", cursor })}`);
    if (page.keys.some(({ id, tier }) => tier === "admin" && id !== own.id)) {
      return "Revoke the key that you are signed in with? You will be signed out, and need another admin key to come back.";
    }
    cursor = page.next ?? "";
  } while (cursor);
  return (
    "Revoke the last admin key, which you are signed in with? " +
    "Nobody can administer this service until someone with access to its server recovers a key."
  );
}

onSubmit(form, create, "user");
