// What every scripted page does: copy buttons, times in the reader's terms, and the skip link.

import { onClick } from "./action.js";
import { copy, find } from "./dom.js";
import { time } from "./format.js";

for (const button of document.querySelectorAll("button")) {
  const source = button.dataset.copy;
  if (source) onClick(button, () => copy(find(source, HTMLElement).textContent));
}

for (const element of document.querySelectorAll("time")) element.replaceWith(time(element.dateTime));

// Following the link would replace a key or a token in the fragment.
find(".skip", HTMLAnchorElement).onclick = (event) => {
  event.preventDefault();
  Object.assign(find("main", HTMLElement), { tabIndex: -1 }).focus();
};
