// The editor: saves as you type, takes in others' edits, and stops at a conflict.

import { onClick } from "./action.js";
import { hasStatus, isTransient, sleep } from "./api.js";
import { diff, merge, patch, toLines } from "./diff.js";
import { showDiff } from "./diff-view.js";
import { byId, find } from "./dom.js";
import { messageOf } from "./errors.js";
import { SharedTextarea } from "./textarea.js";

/** @import {PasteDocument, Version} from "./document.js" */

// Keystrokes are saved together after a pause, or after the longer time if there is none.
const pauseMs = 1200;
const longestUnsavedMs = 10000;
const pollMs = 10000;
// A save lands soon after the revision that it began as, or never.
const revisionsToSearch = 20;

/** A textarea holds every line ending as LF. */
const asTyped = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");

/**
 * Gives untouched lines the endings that they had, and new lines that of the first.
 * @param {string} typed
 * @param {string} original
 */
function withEndings(typed, original) {
  if (!original.includes("\r")) return typed;
  const lines = toLines(original);
  const ending = lines[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  const hunks = diff(lines.map(asTyped), toLines(typed));
  return patch(
    lines,
    hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map((line) => line.replace("\n", ending)) })),
  );
}

/** @typedef {(mine: string, theirs: string) => string} Resolution */

/** @type {{mine: Resolution, theirs: Resolution, both: Resolution}} */
const resolutions = {
  mine: (mine) => mine,
  theirs: (_, theirs) => theirs,
  both: (mine, theirs) => mine + theirs,
};

/**
 * Returns the merge of two texts, or undefined if they changed the same lines.
 * @param {string} ancestor
 * @param {string} mine
 * @param {string} theirs
 */
function mergeCleanly(ancestor, mine, theirs) {
  let collided = false;
  const merged = merge(ancestor, mine, theirs, () => {
    collided = true;
    return "";
  });
  return collided ? undefined : merged;
}

/** @param {unknown} error */
function reasonFor(error) {
  if (hasStatus(error, 404)) return "This paste has expired or been deleted. Copy the text to keep it.";
  if (hasStatus(error, 401, 403))
    return "You can no longer edit this paste. Sign in from another tab, or copy the text to keep it.";
  return messageOf(error);
}

export class Editor {
  #text;
  #paste;
  #onRevision;
  /** The newest version that the textarea includes. */
  #base;
  /** @type {{ancestor: string, theirs: Version} | undefined} */
  #conflict;
  /** @type {Set<string>} texts that were sent on top of the base and got no response, so may have been saved */
  #unconfirmed = new Set();
  #syncing = false;
  #timer = 0;
  #saveBy = Infinity;

  /**
   * @param {PasteDocument} paste
   * @param {Version} version
   * @param {() => void} onRevision
   */
  constructor(paste, version, onRevision) {
    this.#paste = paste;
    this.#base = version;
    this.#onRevision = onRevision;
    const area = find("#text", HTMLTextAreaElement);
    this.#text = new SharedTextarea(area, version.text, () => this.#changed());
    area.onkeydown = (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#sync();
    };
    for (const [choice, resolution] of Object.entries(resolutions)) {
      onClick(byId(`keep-${choice}`), () => this.#resolve(resolution));
    }
    document.addEventListener("visibilitychange", () => this.#sync());
    addEventListener("online", () => this.#sync());
    window.onbeforeunload = (event) => {
      if (this.#unsaved()) event.preventDefault();
    };
    this.#syncIn(pollMs);
  }

  /**
   * Makes an earlier text the current one, asking first if that would replace what no revision holds.
   * @param {string} text
   */
  restore(text) {
    if (this.#unsaved() && !confirm("Your latest changes are not saved. Replace them with this revision?")) return;
    this.#resolve(resolutions.mine);
    this.#text.replace(asTyped(text));
  }

  #unsaved() {
    return this.#unconfirmed.size > 0 || this.#edited();
  }

  #edited() {
    return this.#text.value !== asTyped(this.#base.text);
  }

  #changed() {
    if (this.#conflict) return this.#showConflict();
    byId("saving").textContent = "Not saved yet";
    this.#saveBy = Math.min(this.#saveBy, Date.now() + longestUnsavedMs);
    this.#syncIn(Math.min(pauseMs, this.#saveBy - Date.now()));
  }

  /** @param {number} delay */
  #syncIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#sync(), delay);
  }

  async #sync() {
    if (this.#syncing || this.#conflict || (document.hidden && !this.#unsaved())) return;
    this.#syncing = true;
    this.#saveBy = Infinity;
    try {
      await this.#findUnconfirmed();
      if (!this.#conflict) await (this.#edited() ? this.#save() : this.#pull());
      if (this.#conflict) byId("saving").textContent = "Not saved: conflict";
      else if (this.#unsaved()) this.#changed();
      else {
        byId("saving").textContent = "Saved";
        this.#syncIn(pollMs);
      }
    } catch (error) {
      // A save may well have become part of a text that cannot be read here.
      const notSaved = this.#unsaved() && !hasStatus(error, 415);
      byId("saving").textContent = `${notSaved ? "Not saved: " : ""}${reasonFor(error)}`;
      if (isTransient(error)) this.#syncIn(pollMs / 2);
    } finally {
      this.#syncing = false;
    }
  }

  async #save() {
    const sent = this.#text.value;
    const earlier = new Set(this.#unconfirmed);
    byId("saving").textContent = "Saving…";
    this.#unconfirmed.add(sent);
    try {
      await this.#adopt(sent, await this.#paste.write(withEndings(sent, this.#base.text), this.#base.revision));
    } catch (error) {
      if (isTransient(error) || hasStatus(error, 415)) throw error;
      // A browser may send a request twice by itself, so even this text may be what the save collided with.
      if (hasStatus(error, 409) && (await this.#findUnconfirmed())) return;
      this.#unconfirmed = earlier;
      if (!hasStatus(error, 409) || !(await this.#pull())) throw error;
    }
  }

  /** Looks for a revision that an unconfirmed save created, so that it is not taken for someone else's. Reports whether there is one. */
  async #findUnconfirmed() {
    if (this.#unconfirmed.size === 0) return false;
    const last = Math.min(await this.#paste.latestRevision(), this.#base.revision + revisionsToSearch);
    const base = asTyped(this.#base.text);
    for (let before = this.#base; before.revision < last; ) {
      const after = await this.#paste.read(before.revision + 1);
      const sent = [...this.#unconfirmed].find((text) => mergeCleanly(base, text, asTyped(before.text)) === asTyped(after.text));
      if (sent !== undefined) {
        await this.#adopt(sent, after);
        return true;
      }
      before = after;
    }
    return false;
  }

  /** Reports whether the server had a newer revision. */
  async #pull() {
    const revision = await this.#paste.latestRevision();
    const isNewer = revision > this.#base.revision;
    if (isNewer) await this.#adopt(asTyped(this.#base.text), await this.#paste.read(revision));
    else this.#unconfirmed.clear();
    return isNewer;
  }

  /**
   * Takes in a version from the server, keeping whatever was typed since the ancestor.
   * @param {string} ancestor
   * @param {Version} theirs
   */
  async #adopt(ancestor, theirs) {
    while (this.#text.isComposing && asTyped(theirs.text) !== ancestor) await sleep(0.1);
    this.#unconfirmed.clear();
    const merged = mergeCleanly(ancestor, this.#text.value, asTyped(theirs.text));
    if (merged === undefined) {
      this.#conflict = { ancestor, theirs };
      this.#showConflict();
    } else {
      this.#text.receive(merged);
      this.#base = theirs;
    }
    this.#onRevision();
  }

  /** @param {Resolution} resolution */
  #resolved(resolution) {
    if (!this.#conflict) return this.#text.value;
    return merge(this.#conflict.ancestor, this.#text.value, asTyped(this.#conflict.theirs.text), resolution);
  }

  #showConflict() {
    byId("conflict").hidden = false;
    byId("theirs").replaceChildren(showDiff(this.#resolved(resolutions.mine), this.#resolved(resolutions.theirs)));
  }

  /** @param {Resolution} resolution */
  #resolve(resolution) {
    if (!this.#conflict) return;
    const [mine, chosen] = [this.#resolved(resolutions.mine), this.#resolved(resolution)];
    this.#base = this.#conflict.theirs;
    this.#conflict = undefined;
    byId("conflict").hidden = true;
    // In two steps, so that the choice can be undone and their other changes cannot.
    this.#text.receive(mine);
    this.#text.replace(chosen);
  }
}
