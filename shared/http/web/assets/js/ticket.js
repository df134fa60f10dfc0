// The card that shows an item's link and QR code.

import { pagePath, request } from "./api.js";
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
  stub.hidden = Boolean(item.encrypted);
  if (!stub.hidden) showQR(stub, item, secrets.token).catch(() => stub.toggleAttribute("hidden", true));
}

/**
 * @param {HTMLElement} stub
 * @param {Item} item
 * @param {string} [token]
 */
async function showQR(stub, { id, paused, starts = "" }, token) {
  // An item that is closed to others may need its token, which an image cannot send.
  const closed = paused || Date.parse(starts) > Date.now();
  const image = find("img", HTMLImageElement, stub);
  image.onerror = () => stub.toggleAttribute("hidden", true);
  for (const link of stub.querySelectorAll("a")) {
    link.download = `qr.${link.text.toLowerCase()}`;
    const path = `${pagePath(id)}/${link.download}`;
    link.href = closed ? URL.createObjectURL(await (await request("GET", path, { token })).blob()) : path;
    if (link.text === "SVG") image.src = link.href;
  }
}
