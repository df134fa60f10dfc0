// What every scripted page does: copy buttons, and times in the reader's terms.

import { onClick } from "./action.js";
import { copy, find } from "./dom.js";
import { time } from "./format.js";

for (const button of document.querySelectorAll("button")) {
  const source = button.dataset.copy;
  if (source) onClick(button, () => copy(find(source, HTMLElement).textContent));
}

for (const element of document.querySelectorAll("time")) element.replaceWith(time(element.dateTime));
