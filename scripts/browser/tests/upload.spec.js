// These also run against the stack, where parts cross origins to a bucket.

import { randomBytes } from "node:crypto";
import { appendFile, utimes, writeFile } from "node:fs/promises";
import {
  api,
  button,
  createdLink,
  download,
  expect,
  inspect,
  link,
  newPaste,
  newUser,
  rawText,
  signIn,
  test,
  unique,
} from "./support.js";

const bytes = randomBytes(12 << 20); // three parts
let path;
let key;

test.beforeEach(async ({ page }, info) => {
  path = info.outputPath("heap.dump");
  await writeFile(path, bytes);
  ({ key } = await newUser());
  await signIn(page, key);
  await page.goto("/");
});

const choose = (page) => page.getByLabel("File to share").setInputFiles(path);

/** Returns the URLs of the parts that the page sends. While stall is set, the second hangs. */
async function watchParts(page) {
  const watch = { stall: true, sent: [], finished: 0 };
  await page.route(
    (url) => url.search.length > 40,
    (route) => {
      if (route.request().method() !== "PUT") return route.continue();
      watch.sent.push(route.request().url());
      return watch.stall && watch.sent.length === 2 ? undefined : route.continue();
    },
  );
  page.on("requestfinished", (request) => {
    if (request.method() === "PUT") watch.finished++;
  });
  return watch;
}

async function expectDownload(page, url) {
  await page.goto(url);
  await expect(page.locator("#download")).toBeVisible({ timeout: 120_000 });
  const file = await download(page);
  expect(file.name).toBe("heap.dump");
  expect(file.bytes.equals(bytes)).toBe(true);
}

// No request is intercepted here, since interception would respond to CORS preflights itself.
test("a large file goes to storage in parts and comes back whole", { tag: "@firefox" }, async ({ page }) => {
  await choose(page);
  await button(page, "Upload").click();
  await expectDownload(page, await createdLink(page));
  await inspect(page, "file");
});

test("a large encrypted file can be burnt after reading", { tag: "@firefox" }, async ({ page, context }) => {
  await choose(page);
  await page.getByText("Encrypt", { exact: true }).click();
  await page.getByText("Burn after reading").click();
  await button(page, "Upload").click();
  const url = await createdLink(page);
  await page.goto(url);
  await expect(page.locator("#download")).toBeVisible({ timeout: 120_000 }); // its owner spends no view
  await context.clearCookies();
  await page.reload();
  await button(page, "Open paste").click();
  expect((await download(page)).bytes.equals(bytes)).toBe(true);
  expect((await fetch(url)).status).toBe(404);
});

for (const encrypted of [false, true]) {
  test(`an upload resumes after a reload without sending finished parts again, encrypted: ${encrypted}`, {
    tag: "@firefox",
  }, async ({ page }) => {
    const watch = await watchParts(page);
    await choose(page);
    if (encrypted) await page.getByText("Encrypt", { exact: true }).click();
    await button(page, "Upload").click();
    await expect.poll(() => watch.finished).toBe(2);
    await expect(page.locator("#transferred")).toHaveText(/^[1-9].* of 12 MiB$/);
    if (!encrypted) await inspect(page, "uploading");
    await button(page, "Pause").click();
    await expect(button(page, "Resume")).toBeVisible();

    watch.stall = false;
    await page.reload();
    await expect(page.locator("#unfinished")).toContainText("is unfinished");
    await choose(page);
    await button(page, "Resume").click();
    const url = await createdLink(page);
    expect(watch.sent).toHaveLength(4);
    await expectDownload(page, url);
  });
}

test("a dropped connection is retried", async ({ page, expectedFailures }) => {
  expectedFailures.push("ERR_CONNECTION_RESET");
  let dropped = 0;
  await page.route("**", (route) =>
    route.request().method() === "PUT" && dropped++ === 0 ? route.abort("connectionreset") : route.continue(),
  );
  await choose(page);
  await button(page, "Upload").click();
  await expectDownload(page, await createdLink(page));
  expect(dropped).toBe(4);
});

test("cancelling leaves nothing", { tag: "@firefox" }, async ({ page }) => {
  const watch = await watchParts(page);
  await choose(page);
  await button(page, "Upload").click();
  await expect.poll(() => watch.finished).toBe(2);
  expect((await api("GET", "items", undefined, key)).items).toHaveLength(1);
  await button(page, "Cancel").click();
  await expect(button(page, "Upload")).toBeVisible();
  expect((await api("GET", "items", undefined, key)).items).toEqual([]);
});

const myItems = async () => (await api("GET", "items", undefined, key)).items;
const tick = (page, label) => page.getByText(label, { exact: true }).click();

async function fillOption(page, label, value) {
  if (!(await page.getByLabel(label).isVisible())) await page.getByText("More options").click();
  await page.getByLabel(label).fill(value);
}

/** Begins an upload with the options on the page, and pauses it while one part is missing. */
async function beginAndPause(page, network) {
  const held = network.silence("PUT *");
  await choose(page);
  await button(page, "Upload").click();
  await expect.poll(() => held.count).toBe(1);
  await button(page, "Pause").click();
  await expect(button(page, "Resume")).toBeVisible();
}

test("a cancel while offline is said to be pending, and is done when the network returns", async ({ page, network }) => {
  await fillOption(page, "Custom name", unique("deck"));
  await beginAndPause(page, network);
  const online = await network.offline();
  await button(page, "Cancel").click();
  await expect(page.getByText("the server has not confirmed it")).toBeVisible();
  expect(await myItems()).toHaveLength(1);
  await online();
  await expect(page.getByText("the server has not confirmed it")).toBeHidden();
  expect(await myItems()).toEqual([]);
});

test("a cancel that did not get through is sent again by the next visit", async ({ page, network }) => {
  await beginAndPause(page, network);
  const dropped = network.drop("DELETE *", { times: Infinity });
  await button(page, "Cancel").click();
  await expect.poll(() => dropped.count).toBeGreaterThan(0);
  await page.goto("/-/settings");
  dropped.end();
  await page.goto("/");
  await expect.poll(myItems).toEqual([]);
});

test("silent connections are given up, and the bar shows only what is stored", async ({ page, network }) => {
  await page.clock.install();
  await page.reload();
  const silent = network.silence("PUT *", { times: Infinity, after: 1 << 20 });
  await choose(page);
  await button(page, "Upload").click();
  await expect.poll(() => silent.bytes).toBeGreaterThanOrEqual(2 << 20);
  await expect(page.locator("#transferred")).toHaveText("0 B of 12 MiB");
  silent.end();
  await expect(async () => {
    await page.clock.fastForward(20_000);
    await expect(page.getByText("Connection lost")).toBeVisible({ timeout: 500 });
  }).toPass({ timeout: 30_000 });
  await expectDownload(page, await createdLink(page));
});

test("a cut at half of 30 MB sends under half of it again", async ({ page, network }) => {
  const total = 30_000_000;
  await writeFile(path, randomBytes(total));
  const [all, cut] = [network.watch("PUT *"), network.cutAfter("PUT *", total / 2)];
  await choose(page);
  await button(page, "Upload").click();
  await createdLink(page);
  expect(cut.bytes).toBeLessThan(total);
  expect(all.bytes - total).toBeLessThan(0.4 * total);
});

test("protection chosen after a pause is not dropped by resuming", async ({ page, network }) => {
  const alias = unique("deck");
  await fillOption(page, "Custom name", alias);
  await beginAndPause(page, network);
  await link(page, "New").click();
  await tick(page, "Encrypt");
  await fillOption(page, "Custom name", alias);
  await fillOption(page, "Password", "sesame");
  await choose(page);
  await expect(page.locator("#summary")).toContainText("Encrypted file");
  await inspect(page, "upload-replacing");
  await page.locator("#create").click();
  await createdLink(page);
  expect(await myItems()).toMatchObject([{ id: alias, encrypted: true, gates: ["password"] }]);
});

test("an upload resumed with its earlier options is not called encrypted", async ({ page, network }) => {
  await beginAndPause(page, network);
  const [{ id }] = await myItems();
  await link(page, "New").click();
  await tick(page, "Encrypt");
  await choose(page);
  const held = network.hold("PUT *");
  await button(page, "Resume with its earlier options").click();
  await expect(page.locator("#summary")).toHaveText("File · uploading");
  held.end();
  expect(await createdLink(page)).toMatch(new RegExp(`/${id}$`));
});

test("an encrypted upload whose key is lost says so, and starts again encrypted", async ({ page, network }) => {
  await tick(page, "Encrypt");
  await beginAndPause(page, network);
  await link(page, "New").click();
  await expect(page.locator("#unfinished")).toContainText("cannot be resumed");
  await choose(page);
  await button(page, "Upload").click();
  await createdLink(page);
  expect(await myItems()).toMatchObject([{ encrypted: true }]);
});

for (const action of ["Discard", "Resume"]) {
  test(`${action} leaves alone a new item of the upload's name`, async ({ page, network, expectedFailures }) => {
    expectedFailures.push(404);
    const alias = unique("deck");
    await fillOption(page, "Custom name", alias);
    await beginAndPause(page, network);
    const checked = network.watch("GET /api/v1/uploads/*");
    if (action === "Discard") {
      await page.reload({ waitUntil: "networkidle" });
      await expect.poll(() => checked.requests.every(({ done }) => done)).toBe(true);
    }
    await api("DELETE", `items/${alias}`, undefined, key);
    const { short_url } = await newPaste("the new deck", { alias }, key);

    await button(page, action).click();
    if (action === "Resume") await expect(page.locator("#content-error")).toContainText("expired or been deleted");
    await expect(button(page, action)).toBeHidden();
    expect(await rawText(short_url)).toBe("the new deck");
  });
}

test("the notice of an upload that was deleted goes by itself", async ({ page, network, expectedFailures }) => {
  expectedFailures.push(404);
  await beginAndPause(page, network);
  await api("DELETE", `items/${(await myItems())[0].id}`, undefined, key);
  await page.reload();
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(0);
  await expect(page.getByText("is unfinished").filter({ visible: true })).toHaveCount(0);
});

test("an upload remembered without a ref resumes, and is never deleted by its name", async ({ page, network }) => {
  const forgetRef = (id) =>
    page.evaluate((name) => {
      localStorage[name] = JSON.stringify({ ...JSON.parse(localStorage[name]), ref: undefined });
    }, `upload:${id}`);
  await beginAndPause(page, network);
  const [{ id }] = await myItems();
  await forgetRef(id);
  await page.reload();
  await choose(page);
  await button(page, "Resume").click();
  expect(await createdLink(page)).toContain(id);

  const alias = unique("deck");
  await page.goto("/");
  await fillOption(page, "Custom name", alias);
  await beginAndPause(page, network);
  await forgetRef(alias);
  await api("DELETE", `items/${alias}`, undefined, key);
  const { short_url } = await newPaste("the new deck", { alias }, key);
  await page.reload();
  await button(page, "Discard").click();
  await expect(button(page, "Discard")).toBeHidden();
  expect(await rawText(short_url)).toBe("the new deck");
});

test("protection is not dropped by choosing a file while another is paused", async ({ page, network }, info) => {
  await beginAndPause(page, network);
  const first = path;
  path = info.outputPath("other.dump");
  await writeFile(path, bytes);
  await link(page, "New").click();
  await fillOption(page, "Password", "sesame");
  await beginAndPause(page, network);
  await page.getByLabel("File to share").setInputFiles(first);
  await expect(page.locator("#file-name")).toHaveText("heap.dump");
  await page.locator("#create").click();
  await createdLink(page);
  expect((await myItems()).filter(({ name }) => name === "heap.dump")).toMatchObject([{ gates: ["password"] }]);
});

test("a replaced upload is deleted though the first request for that fails", async ({ page, network }) => {
  await beginAndPause(page, network);
  await link(page, "New").click();
  await fillOption(page, "Password", "sesame");
  await choose(page);
  network.drop("DELETE *");
  await button(page, "Upload").click();
  await createdLink(page);
  await expect.poll(myItems).toMatchObject([{ gates: ["password"] }]);
});

/** Lets an upload finish on the server, and keeps that from the page. */
async function finishUnheard(page, network) {
  network.holdResponse("POST /api/v1/uploads/*/complete");
  await choose(page);
  await button(page, "Upload").click();
  await expect.poll(myItems).toMatchObject([{ state: "ready" }]);
  await button(page, "Pause").click();
}

test("an upload whose last response was lost is called finished, and gives its link", async ({ page, network }) => {
  await tick(page, "Encrypt");
  await finishUnheard(page, network);
  await page.reload();
  await expect(page.locator("#unfinished")).toContainText("has finished");
  await inspect(page, "upload-finished");
  const url = await page.locator("#unfinished a").getAttribute("href");
  await button(page, "Dismiss").click();
  await expect(page.locator("#unfinished")).toBeEmpty();
  await expectDownload(page, url);
});

test("Discard on a stale notice spares an upload that has finished", async ({ page, network }) => {
  await finishUnheard(page, network);
  const check = network.drop("GET /api/v1/uploads/*");
  await page.reload();
  await expect.poll(() => check.count).toBe(1);
  await button(page, "Discard").click();
  await expect(page.locator("#unfinished")).toContainText("has finished");
  expect(await myItems()).toHaveLength(1);
});

for (const [size, encrypted] of [
  [10, false],
  [2 << 20, false],
  [2 << 20, true],
]) {
  test(`a file of ${size} bytes that changed on disk is asked for again, encrypted: ${encrypted}`, async ({
    page,
    expectedFailures,
  }) => {
    expectedFailures.push("ERR_UPLOAD_FILE_CHANGED");
    await writeFile(path, bytes.subarray(0, size));
    await utimes(path, 1e9, 1e9);
    await choose(page);
    if (encrypted) await tick(page, "Encrypt");
    await expect(page.locator("#file-name")).toHaveText("heap.dump");
    await appendFile(path, "one more line");
    await button(page, "Upload").click();
    await expect(page.locator("#content-error")).toContainText("Choose it again");
    await expect(button(page, "File")).toBeVisible();
    await choose(page);
    await button(page, "Upload").click();
    await createdLink(page);
  });
}
