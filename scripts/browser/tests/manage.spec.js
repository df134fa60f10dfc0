import {
  api,
  button,
  expect,
  inspect,
  link,
  manageURL,
  newLink,
  newPaste,
  newUser,
  rawText,
  signIn,
  test,
  unique,
} from "./support.js";

const current = (item, credential = item.token) => api("GET", `items/${item.id}`, undefined, credential);

async function saveOptions(page) {
  await button(page, "Save options").click();
  await expect(page.locator("#toast")).toHaveText("Options saved");
}

test("a manage link opens in the tab that was rejected", async ({ page, expectedFailures }) => {
  expectedFailures.push(401);
  const item = await newLink("https://example.com/", { title: "Poster" });
  await page.goto(`/-/manage/${item.id}`);
  await expect(page.getByText("You cannot manage this")).toBeVisible();
  await page.goto(manageURL(item));
  await expect(page.getByRole("heading", { name: "Poster" })).toBeVisible();
});

test("only what was changed is sent, and another's change to a list is kept", async ({ page }) => {
  const item = await newLink("https://example.com/", { title: "Poster", tags: ["old", "print"] });
  await page.goto(manageURL(item));
  await page.getByLabel("Tags").fill("old, print, mine");
  await api("PATCH", `urls/${item.id}`, { title: "Flyer", tags: ["print", "theirs"] }, item.token);
  const sent = page.waitForRequest((request) => request.method() === "PATCH");
  await saveOptions(page);
  expect((await sent).postDataJSON()).toEqual({ tags: ["print", "theirs", "mine"] });
  await expect(page.getByLabel("Title")).toHaveValue("Flyer");
});

test("an option that someone else has changed is replaced only once that has been seen", async ({ page }) => {
  const item = await newLink("https://example.com/");
  await page.goto(manageURL(item));
  await page.getByLabel("Target").fill("https://example.com/mine");
  await api("PATCH", `urls/${item.id}`, { url: "https://example.com/theirs" }, item.token);
  await button(page, "Save options").click();
  await expect(page.locator("#url-error")).toContainText("https://example.com/theirs");
  expect((await current(item)).url).toBe("https://example.com/theirs");
  await inspect(page, "manage-overtaken");
  await saveOptions(page);
  expect((await current(item)).url).toBe("https://example.com/mine");
});

test("what is typed while options are being saved is kept", async ({ page, network }) => {
  const item = await newLink("https://example.com/");
  await page.goto(manageURL(item));
  await page.getByLabel("Title").fill("Poster");
  const response = network.holdResponse("PATCH *");
  await button(page, "Save options").click();
  await expect.poll(() => response.count).toBe(1);
  await page.getByLabel("Tags").fill("print");
  response.end();
  await expect(page.locator("#toast")).toHaveText("Options saved");
  await expect(page.getByLabel("Tags")).toHaveValue("print");
});

test("an item that has since taken the name is left alone", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const [{ key }, alias] = [await newUser(), unique("deck")];
  await signIn(page, key);
  await newPaste("first\n", { alias }, key);
  await page.goto(`/-/manage/${alias}`);
  await expect(page.getByText("Revision 1")).toBeVisible();
  await api("DELETE", `items/${alias}`, undefined, key);
  const second = await newPaste("second\n", { alias, title: "Second" }, key);

  await page.getByLabel("Text", { exact: true }).fill("first, edited\n");
  await expect(page.locator("#saving")).toContainText("expired or been deleted");
  await page.getByLabel("Title").fill("First");
  await button(page, "Save options").click();
  await expect(page.locator("#options > .error")).not.toBeEmpty();
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Delete").click();
  await page.waitForURL("/-/items");
  expect([await rawText(second.short_url), (await current(second)).title]).toEqual(["second\n", "Second"]);
});

test("an item is paused and resumed", async ({ page }) => {
  const paste = await newPaste("text");
  const status = async () => (await fetch(paste.raw_url)).status;
  await page.goto(manageURL(paste));
  await page.locator("[name=paused]").check();
  await saveOptions(page);
  await expect.poll(status).toBe(404);
  await expect(page.locator("#result-summary")).toContainText("paused");
  await page.locator("[name=paused]").uncheck();
  await button(page, "Save options").click();
  await expect.poll(status).toBe(200);
});

test("an editor is offered only what an editor may change", async ({ page, expectedFailures }) => {
  expectedFailures.push(403);
  const [owner, editor, stranger] = [await newUser(), await newUser(), await newUser()];
  const paste = await newPaste("text", { editors: [editor.user], password: "sesame", max_views: 3 }, owner.key);
  await signIn(page, stranger.key);
  await page.goto(`/-/manage/${paste.id}`);
  await expect(page.locator("#load-error-message")).toContainText(`You are signed in as ${stranger.user}`);
  await link(page, "Sign in with another key").click();
  await page.getByLabel("Your key").fill(editor.key);
  await button(page, "Sign in").click();

  await page.getByLabel("Title").fill("Ours");
  await expect(page.locator("#options label:visible")).toHaveText(["Title", "Tags", "File name", "Language"]);
  for (const name of ["Delete", "Remove password"]) await expect(button(page, name)).toBeHidden();
  await saveOptions(page);
  expect(await current(paste, owner.key)).toMatchObject({ title: "Ours", max_views: 3, editors: [editor.user] });
  await inspect(page, "manage-editor");
});

test("a request that fails while the page loads is tried again", async ({ page, network }) => {
  const paste = await newPaste("text");
  for (const path of [`/api/v1/items/${paste.id}`, "*/visits", "*/raw"]) network.drop(`GET ${path}`);
  await page.goto(manageURL(paste));
  await expect(page.getByLabel("Text", { exact: true })).toHaveValue("text");
});
