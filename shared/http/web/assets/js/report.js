// Reporting an item. An encrypted link's key leaves the browser only if the reporter says so.

import "./page.js";
import { onSubmit } from "./action.js";
import { api, retry } from "./api.js";
import { byId, find } from "./dom.js";
import { queryOf } from "./form.js";

const form = find("#report", HTMLFormElement);
const address = find("#id", HTMLInputElement);
const shareKey = find("#share-key", HTMLInputElement);

let key = "";

function offerKey() {
  const found = address.value.match(/#([\w-]{43})(?![\w-])/)?.[1] ?? "";
  if (found !== key) shareKey.checked = false; // consent was for another key
  key = found;
  byId("offered-key").hidden = !key;
}

async function send() {
  const typed = queryOf(form);
  const body = { id: address.value.split("#")[0], reason: typed.get("reason") ?? "", key: shareKey.checked ? key : "" };
  await retry(() => api("POST", "reports", { body, headers: { "Idempotency-Key": typed.get("nonce") ?? "" } }));
  location.replace("/-/report?sent");
}

onSubmit(form, send, "id");
address.removeAttribute("pattern");
byId("typed-key").remove();
address.addEventListener("input", offerKey);
offerKey();
