// My items, when the network is slow or the items change elsewhere.

import { utimes, writeFile } from "node:fs/promises";
import { api, box, button, createdLink, expect, inspect, link, newLink, newUser, signIn, test, unique } from "./support.js";

const rows = (page) => page.locator(".rows > li");

test.beforeEach(({ page }) => page.on("dialog", (dialog) => dialog.accept()));

async function signInWithLinks(page, count) {
  const { key } = await newUser();
  for (let i = 0; i < count; i++) await newLink(`https://example.com/${i}/`, {}, key);
  await signIn(page, key);
  await expect(rows(page)).toHaveCount(Math.min(count, 50));
  return key;
}

/** Makes a paste without a key, and returns its token. */
async function makePaste(page, alias) {
  await page.goto("/");
  await box(page).fill("anonymous");
  await page.locator("[name=expires]").selectOption({ label: "10 minutes" });
  await page.getByText("More options").click();
  await page.getByLabel("Custom name").fill(alias);
  await button(page, "Create paste").click();
  await createdLink(page);
  return new URLSearchParams((await link(page, "Manage").getAttribute("href")).split("#")[1]).get("token");
}

test("Show more, pressed again on a slow line, adds each row once", async ({ page, network }) => {
  await signInWithLinks(page, 55);
  const held = network.holdResponse("GET /api/v1/items", { times: Infinity });
  await button(page, "Show more").dblclick();
  await button(page, "Show more").click();
  await expect.poll(() => held.count).toBeGreaterThan(0);
  held.end();
  await expect(button(page, "Show more")).toBeHidden();
  await expect(rows(page)).toHaveCount(55);
  expect(held.count).toBe(1);
});

test("a deleted row does not come back with Show more", async ({ page }) => {
  await signInWithLinks(page, 55);
  await button(page, "Delete https://example.com/54/").click();
  await expect(rows(page)).toHaveCount(49);
  await button(page, "Show more").click();
  await expect(rows(page)).toHaveCount(54);
});

test("the second half of a double click does not fall on the next row", async ({ page }) => {
  const key = await signInWithLinks(page, 3);
  let asked = 0;
  page.on("dialog", () => asked++);
  await button(page, "Delete https://example.com/2/").click();
  await expect(rows(page)).toHaveCount(2);
  await button(page, "Delete https://example.com/1/").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(asked).toBe(1);
  expect((await api("GET", "items", undefined, key)).items).toHaveLength(2);
});

test("Delete on a stale row spares the new holder of its name", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const [{ key }, alias] = [await newUser(), unique("menu")];
  await newLink("https://example.com/old", { alias }, key);
  await signIn(page, key);
  await expect(rows(page)).toHaveCount(1);
  await api("DELETE", `items/${alias}`, undefined, key);
  await newLink("https://example.com/new", { alias }, key);
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(rows(page)).toHaveCount(0);
  expect((await api("GET", "items", undefined, key)).items).toHaveLength(1);
});

test("a paste extended elsewhere keeps its token, and its row shows edits and its end", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const alias = unique("notes");
  const token = await makePaste(page, alias);
  await api("PATCH", `paste/${alias}`, { expires: "7d", title: "Renamed" }, token);
  await page.clock.setFixedTime(Date.now() + 3_600_000);
  await page.goto("/-/items");
  await expect(rows(page)).toHaveText([/Renamed.*expires in 7 days/]);

  await link(page, "Edit Renamed").click();
  await page.getByLabel("Paused").check();
  await button(page, "Save options").click();
  await expect(page.getByText("Options saved")).toBeVisible();
  await page.goto("/-/items");
  await expect(rows(page)).toHaveText([/paused/]);

  await api("DELETE", `paste/${alias}`, undefined, token);
  await page.reload();
  await expect(rows(page)).toHaveText([/expired, used up or deleted/]);
  await inspect(page, "items-ended");
  await button(page, "Remove Renamed").click();
  await expect(page.getByText("Nothing yet")).toBeVisible();
});

test("a remembered item is kept when the server cannot be asked", async ({ page, network }) => {
  await makePaste(page, unique("notes"));
  network.drop("GET /api/v1/items/*");
  await page.goto("/-/items");
  await expect(page.getByText("may be out of date")).toBeVisible();
  await expect(rows(page)).toHaveText([/expires in/]);
});

test("a list that failed to load can be asked for again", async ({ page, network }) => {
  await signInWithLinks(page, 1);
  network.drop("GET /api/v1/items");
  await page.reload();
  await button(page, "Try again").click();
  await expect(rows(page)).toHaveCount(1);
});

test("a CSV file that was corrected on disk is asked for again", async ({ page }, info) => {
  const path = info.outputPath("links.csv");
  await writeFile(path, "url\njavascript:x\n");
  await utimes(path, 1e9, 1e9);
  await signInWithLinks(page, 0);
  await page.getByText("Import links").click();
  await page.getByLabel("CSV file").setInputFiles(path);
  await button(page, "Import").click();
  await expect(page.locator("#import-report")).toContainText("1 refused");
  await writeFile(path, "url\nhttps://example.com/corrected\n");
  await button(page, "Import").click();
  await expect(page.locator("#csv-error")).toContainText("Choose it again");
  await page.getByLabel("CSV file").setInputFiles(path);
  await button(page, "Import").click();
  await expect(page.locator("#import-report")).toContainText("1 link imported");
});

test("an import's report stays in view when the list grows", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 1000 });
  await signInWithLinks(page, 0);
  await page.getByText("Import links").click();
  const lines = ["url", "javascript:x", ...Array.from({ length: 59 }, (_, i) => `https://example.com/${i}`)];
  await page
    .getByLabel("CSV file")
    .setInputFiles({ name: "links.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\n")) });
  await button(page, "Import").click();
  await expect(rows(page)).toHaveCount(50);
  await expect(page.getByText("1 refused")).toBeInViewport();
  await expect(page.getByText("Line 2:")).toBeInViewport();
});

test("Delete after signing out in another tab does not call a paused item deleted", async ({
  page,
  context,
  expectedFailures,
}) => {
  expectedFailures.push(401);
  const { key } = await newUser();
  await newLink("https://example.com/paused", { paused: true }, key);
  await signIn(page, key);
  await expect(rows(page)).toHaveCount(1);
  await context.clearCookies();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.locator("#toast")).toContainText("You are not signed in");
  await expect(rows(page)).toHaveCount(1);
});

test("an item remembered without a ref is listed, and its token still deletes it", async ({ page }) => {
  const { id, kind, short_url, created_at, expires_at, revision, url, token } = await newLink("https://example.com/older");
  await page.goto("/");
  const record = { id, kind, short_url, created_at, expires_at, revision, url, token };
  await page.evaluate((item) => localStorage.setItem(`item:${item.id}`, JSON.stringify(item)), record);
  await page.goto("/-/items");
  await button(page, "Delete https://example.com/older").click();
  await expect(page.getByText("Nothing yet")).toBeVisible();
  expect((await fetch(short_url, { redirect: "manual" })).headers.get("Location")).not.toBe(url);
});

test("an import's report names the page's fields, and no flag", async ({ page }) => {
  await signInWithLinks(page, 0);
  await page.getByText("Import links").click();
  const buffer = Buffer.from("url,created,visits\nhttps://a.example/,01/02/2024,1\nhttps://b.example/,2024-01-02 10:00,12.000\n");
  await page.getByLabel("CSV file").setInputFiles({ name: "links.csv", mimeType: "text/csv", buffer });
  await button(page, "Import").click();
  await expect(page.locator("#import-report")).toContainText(/date order.*decimal mark/);
  await expect(page.locator("#import-report")).not.toContainText("--");
});
