import { api, button, expect, inspect, manageURL, newPaste, rawText, test, unique } from "./support.js";

const original = "one\ntwo\nthree\nfour\nfive\n";
const editor = (page) => page.getByLabel("Text", { exact: true });
const editElsewhere = ({ id, token }, content) => api("PATCH", `paste/${id}`, { content }, token);
const expectSaved = (paste, text) => expect.poll(() => rawText(paste.short_url)).toBe(text);

/** Opens the editor with its clock stopped, so that it saves only when the test lets time pass. */
async function open(page, content = original, options = {}) {
  const paste = await newPaste(content, { name: "plan.txt", ...options });
  await page.clock.install();
  await page.goto(manageURL(paste));
  await expect(page.getByText("Revision 1")).toBeVisible();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.waitForLoadState("networkidle");
  return paste;
}

async function letItSave(page, status = "Saved") {
  await expect(async () => {
    await page.clock.runFor(1500);
    await expect(page.locator("#saving")).toHaveText(status, { timeout: 2000 });
  }).toPass({ timeout: 30_000 });
}

test("keystrokes are batched into one revision, which has a diff and can be undone", { tag: "@firefox" }, async ({ page }) => {
  const paste = await open(page);
  await editor(page).press("Control+End");
  await editor(page).pressSequentially("six\n");
  await letItSave(page);
  expect(await api("GET", `paste/${paste.id}`)).toMatchObject({ revision: 2, content: `${original}six\n` });
  await page.getByText("Revision 2").click();
  await expect(page.locator(".diff .add")).toHaveText("+ six");
  await page.clock.resume();
  await inspect(page, "editor");

  await page.getByText("Revision 2").click();
  await page.getByText("Revision 1").click();
  await button(page, "Restore this revision").click();
  await expectSaved(paste, original);
});

test("edits to different lines merge, with what is typed during the save too", { tag: "@firefox" }, async ({ page }) => {
  const paste = await open(page);
  await editor(page).fill(original.replace("one", "ONE"));
  await editElsewhere(paste, original.replace("five", "FIVE"));
  await page.route(
    "**/api/v1/paste/*",
    async (route) => {
      await editor(page).fill(original.replace("one", "ONE and more"));
      await route.continue();
    },
    { times: 1 },
  );
  await letItSave(page);
  await expect(editor(page)).toHaveValue("ONE and more\ntwo\nthree\nfour\nFIVE\n");
  await expectSaved(paste, "ONE and more\ntwo\nthree\nfour\nFIVE\n");
});

test("another editor's change arrives by itself", async ({ page }) => {
  const paste = await open(page);
  await editElsewhere(paste, `zero\n${original}`);
  await page.clock.resume();
  await page.clock.runFor(10_000);
  await expect(editor(page)).toHaveValue(`zero\n${original}`);
});

for (const [choice, line] of Object.entries({ both: "mine\ntheirs", mine: "mine", theirs: "theirs" })) {
  test(`a conflict shows both texts; keep ${choice}`, { tag: "@firefox" }, async ({ page, expectedFailures }) => {
    expectedFailures.push(409);
    const paste = await open(page);
    await editor(page).fill("ONE\ntwo\nmine\nfour\nfive\n");
    await editElsewhere(paste, "one\ntwo\ntheirs\nfour\nFIVE\n");
    await letItSave(page, "Not saved: conflict");
    await expect(editor(page)).toHaveValue(/mine/);
    await expect(page.locator("#theirs :is(.del, .add)")).toHaveText(["- mine", "+ theirs"]);
    await page.clock.resume();
    if (choice === "both") await inspect(page, "conflict");
    await button(page, `Keep ${choice}`).click();
    await expectSaved(paste, `ONE\ntwo\n${line}\nfour\nFIVE\n`);
  });
}

test("a byte-order mark and line endings survive an edit", { tag: "@firefox" }, async ({ page }) => {
  const paste = await open(page, "\uFEFFone\r\ntwo\nthree\r\n");
  await editor(page).press("Control+End");
  await editor(page).pressSequentially("four\n");
  await letItSave(page);
  await expectSaved(paste, "\uFEFFone\r\ntwo\nthree\r\nfour\r\n");
});

test("a save that fails is tried again", async ({ page, context, expectedFailures }) => {
  expectedFailures.push("ERR_INTERNET_DISCONNECTED");
  const paste = await open(page);
  await context.setOffline(true);
  await editor(page).fill("written offline");
  await letItSave(page, /Not saved: The server cannot be reached/);
  await context.setOffline(false);
  await letItSave(page);
  await expectSaved(paste, "written offline");
});

const selection = (page) => editor(page).evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd));

async function letItArrive(page, text) {
  await expect(async () => {
    await page.clock.runFor(10_000);
    await expect(editor(page)).toHaveValue(text, { timeout: 2000 });
  }).toPass({ timeout: 30_000 });
}

for (const [when, theirs] of Object.entries({ alone: "", "under another's save": "zero\n" })) {
  test(`a save whose response is lost is no conflict, ${when}`, { tag: "@firefox" }, async ({ page, network }) => {
    const paste = await open(page);
    network.loseResponse("PATCH *");
    await editor(page).press("Control+End");
    await page.keyboard.type("six");
    await page.keyboard.press("Control+s");
    await expect(page.locator("#saving")).toHaveText(/Not saved: The server cannot be reached/);
    await expectSaved(paste, `${original}six`);
    await editElsewhere(paste, `${theirs}${original}six`);
    await page.keyboard.type("teen");
    await letItSave(page);
    await expectSaved(paste, `${theirs}${original}sixteen`);
  });
}

test("what is deleted after a save whose response was lost stays deleted", async ({ page, network }) => {
  const paste = await open(page);
  network.loseResponse("PATCH *");
  await editor(page).fill(`${original}oops\n`);
  await page.keyboard.press("Control+s");
  await expect(page.locator("#saving")).toHaveText(/Not saved: /);
  await editor(page).fill(original);
  await letItSave(page);
  await expectSaved(paste, original);
});

test("the caret stays on its line when the line above is changed", { tag: "@firefox" }, async ({ page }) => {
  const paste = await open(page, "Agenda\nBudget\n");
  await editor(page).press("Control+End");
  await editElsewhere(paste, "Agenda\nBudget for 2027\n");
  await letItArrive(page, "Agenda\nBudget for 2027\n");
  await page.keyboard.type("Hiring");
  await letItSave(page);
  await expectSaved(paste, "Agenda\nBudget for 2027\nHiring");
});

test("the selection and undo survive a merge, and undo spares the other's text", { tag: "@firefox" }, async ({ page }) => {
  const paste = await open(page, "Agenda\nBudget\n");
  await editor(page).press("Control+End");
  await page.keyboard.type("Hiring plan");
  await letItSave(page);
  await page.keyboard.press("Control+Shift+ArrowLeft");
  await editElsewhere(paste, "Our agenda\nBudget\nAlso: Hiring plan\nLunch");
  await letItArrive(page, "Our agenda\nBudget\nAlso: Hiring plan\nLunch");
  expect(await selection(page)).toBe("plan");
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await expect(editor(page)).toHaveValue("Our agenda\nBudget\nAlso: \nLunch");
  await page.keyboard.press("Control+Shift+z");
  await letItSave(page);
  await expectSaved(paste, "Our agenda\nBudget\nAlso: Hiring plan\nLunch");
});

test("restoring a revision during a conflict asks first, and can be undone", async ({ page, expectedFailures }) => {
  expectedFailures.push(409);
  const paste = await open(page);
  const mine = original.replace("three", "an hour of work");
  await editor(page).fill(mine);
  await editElsewhere(paste, original.replace("three", "theirs"));
  await letItSave(page, "Not saved: conflict");
  await page.getByText("Revision 1").click();
  page.once("dialog", (dialog) => dialog.dismiss());
  await button(page, "Restore this revision").click();
  await expect(editor(page)).toHaveValue(mine);

  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Restore this revision").click();
  await letItSave(page);
  await expectSaved(paste, original);
  await page.keyboard.press("Control+z");
  await expect(editor(page)).toHaveValue(mine);
});

const almostMiB = `${"x".repeat(1023)}\n`.repeat(1023);

test("a text grown past 1 MiB is not saved until it is shortened, as the page says", async ({ page }) => {
  const paste = await open(page, almostMiB);
  await editor(page).press("Control+End");
  await page.keyboard.insertText("y".repeat(2048));
  await letItSave(page, /Not saved: /);
  expect((await api("GET", `items/${paste.id}`)).revision).toBe(1);
  await expect(page.locator("#saving")).toContainText("Shorten the text by 1 KiB");
  await page.keyboard.press("Control+z");
  await page.keyboard.insertText("short");
  await letItSave(page);
  expect((await rawText(paste.short_url)).slice(-7)).toBe("x\nshort");
});

test("a text that something else has grown past 1 MiB can be restored", async ({ page }) => {
  const paste = await newPaste(original);
  await editElsewhere(paste, almostMiB + "y".repeat(2048));
  await page.goto(manageURL(paste));
  await page.getByText("Revision 1").click();
  await button(page, "Restore this revision").click();
  await expect.poll(async () => (await rawText(paste.short_url)).slice(0, 50)).toBe(original);
});

test("the editor keeps its text when the paste is deleted", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const paste = await open(page, original, { alias: unique("plan") });
  await api("DELETE", `paste/${paste.id}`, undefined, paste.token);
  await newPaste("another's", { alias: paste.id });
  await editor(page).fill("mine");
  await letItSave(page, /Not saved: This paste has expired or been deleted/);
  await expect(editor(page)).toHaveValue("mine");
});

test("a change that arrives while a word is being composed waits for the word", async ({ page, context }) => {
  const paste = await open(page, "Agenda\n");
  const keyboard = await context.newCDPSession(page);
  const compose = (text) => keyboard.send("Input.imeSetComposition", { text, selectionStart: 2, selectionEnd: 2 });
  await editor(page).press("Control+End");
  await editElsewhere(paste, "Our agenda\n");
  const finished = page.waitForEvent("requestfinished", (request) => request.method() === "PATCH");
  await compose("にほ");
  await page.clock.runFor(1500);
  await expectSaved(paste, "Our agenda\nにほ");
  await finished;
  await page.clock.runFor(500);
  await compose("にほん");
  await keyboard.send("Input.insertText", { text: "日本" });
  await letItSave(page);
  await expectSaved(paste, "Our agenda\n日本");
  await page.keyboard.press("Control+z");
  await expect(editor(page)).toHaveValue("Our agenda\n");
});

test("the browser's menu undoes step by step after a merge, and spares the other's text", async ({ page, context }) => {
  const paste = await open(page, "Agenda\n");
  const menu = await context.newCDPSession(page);
  await editor(page).press("Control+End");
  await page.keyboard.type("Budget\nHiring");
  await editElsewhere(paste, "Our agenda\n");
  await letItSave(page);
  for (const left of ["Budget\n", "Budget", "", ""]) {
    await menu.send("Input.dispatchKeyEvent", { type: "rawKeyDown", commands: ["undo"] });
    await expect(editor(page)).toHaveValue(`Our agenda\n${left}`);
  }
});
