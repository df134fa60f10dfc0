// Takes the files that are dropped or pasted anywhere on the page.

import { attempt } from "./action.js";

/**
 * @param {HTMLElement} target is marked while files are dragged over the page
 * @param {(files: FileList) => unknown} receive
 */
export function onFiles(target, receive) {
  /** @type {(event: Event, data: DataTransfer | null) => void} */
  const take = (event, data) => {
    target.classList.remove("dropping");
    if (!data?.files.length) return;
    event.preventDefault(); // a browser may open a dropped file in place of the page
    attempt(() => receive(data.files));
  };
  // Office programs put a picture of copied text on the clipboard too.
  document.onpaste = (event) => {
    if (!event.clipboardData?.types.includes("text/rtf")) take(event, event.clipboardData);
  };
  document.ondrop = (event) => take(event, event.dataTransfer);
  document.ondragleave = () => target.classList.remove("dropping");
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    target.classList.add("dropping");
  };
}
