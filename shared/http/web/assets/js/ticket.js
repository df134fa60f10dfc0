// The card that shows an item's link and QR code.

import { pagePath } from "./api.js";
import { byId, find } from "./dom.js";
import { count, expiry, relative } from "./format.js";

/** @import {Item} from "./api.js" */
/** @typedef {{token?: string, key?: string}} Secrets */

/**
 * Returns the address of the page that manages an item. Browsers never send its fragment.
 * @param {string} id
 * @param {Secrets} [secrets]
 */
export function manageURL(id, secrets = {}) {
  const url = new URL(`/-/manage/${encodeURIComponent(id)}`, location.href);
  url.hash = String(new URLSearchParams(Object.entries(secrets).filter(([, value]) => value)));
  return url.href;
}

/** @param {Item} item */
export const labelOf = (item) =>
  item.title || item.name || item.url || `${item.encrypted ? "Encrypted" : "Untitled"} ${item.kind}`;

/** @param {Item} item */
export function describe({ expires_at, starts, gates = [], views_left, encrypted, paused }) {
  return [
    paused && "paused",
    expiry(expires_at),
    starts && Date.parse(starts) > Date.now() && `opens ${relative(starts)}`,
    gates.includes("max_views") && (views_left ? `${count(views_left, "view")} left` : "limited views"),
    gates.includes("password") && "password",
    gates.includes("private") && "private",
    encrypted && "encrypted",
  ].flatMap((fact) => fact || []);
}

/**
 * @param {Item} item
 * @param {Secrets} secrets
 */
export function showTicket(item, secrets) {
  const url = secrets.key ? `${item.short_url}#${secrets.key}` : item.short_url;
  byId("ticket-summary").textContent = [item.kind === "link" ? "Short link" : "Paste", ...describe(item)].join(" · ");
  Object.assign(byId("ticket-url"), { href: url, textContent: url });
  find("#ticket-manage", HTMLAnchorElement).href = manageURL(item.id, secrets);
  byId("ticket-keyed").hidden = !secrets.key;

  // Closing the share sheet rejects, and is no error.
  Object.assign(byId("ticket-share"), { hidden: !navigator.share, onclick: () => navigator.share({ url }).catch(() => {}) });

  const stub = byId("ticket-qr");
  // A picture is fetched without the token, and only that can see a closed item that has no owner.
  const closed = item.paused || Date.parse(item.starts ?? "") > Date.now();
  stub.hidden = Boolean(item.encrypted || (closed && !item.owner));
  if (stub.hidden) return;
  const qr = `${pagePath(item.id)}/qr`;
  Object.assign(find("img", HTMLImageElement, stub), { src: `${qr}.svg`, onerror: () => stub.toggleAttribute("hidden", true) });
  for (const link of stub.querySelectorAll("a")) link.href = `${qr}.${link.text.toLowerCase()}`;
}
