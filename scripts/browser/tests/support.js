import { randomUUID } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { Network } from "./network.js";

export { expect };
export const adminKey = process.env.SNIP_ADMIN_KEY;
export const unique = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`;

export const test = base.extend({
  network: async ({ browser }, use) => {
    const network = await Network.start(browser);
    await use(network);
    network.stop();
  },
  // Every context of a test is behind the proxy, also one that the test makes itself.
  proxy: ({ network }, use) => use({ server: network.url }),

  // Fails a test on any console error, which includes policy violations, and on any uncaught exception.
  // Chromium also logs each failed request; a test that means to cause one pushes its status here,
  // unless it is the network that fails it.
  expectedFailures: [
    async ({ context, network }, use) => {
      const [expected, errors] = [[], []];
      context.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
      );
      context.on("weberror", (error) => errors.push(error.error().stack));
      await use(expected);
      const wanted = (text) =>
        expected.some((status) => new RegExp(`^Failed to load resource.*(status of |net::)${status}`).test(text));
      // SeaweedFS now and then fails a part, as S3 may. The page sends it again, and the test checks the bytes.
      const ofStorage = (text) => /status of 500.*X-Amz-.*x-id=UploadPart/.test(text);
      const ofNetwork = (text) => {
        const [, code, address] = text.match(/^Failed to load resource: net::(\w+).* (\S+)$/) ?? [];
        return code === "ERR_INTERNET_DISCONNECTED" || (code && network.failed(address));
      };
      expect(errors.filter((text) => !wanted(text) && !ofStorage(text) && !ofNetwork(text))).toEqual([]);
    },
    { auto: true },
  ],
});

/** Calls the API from outside the browser. */
export async function api(method, path, body, credential) {
  const response = await fetch(`${process.env.SNIP_URL}/api/v1/${path}`, {
    method,
    body: JSON.stringify(body),
    headers: credential ? { Authorization: `Bearer ${credential}` } : {},
  });
  expect(response.ok, await response.clone().text()).toBe(true);
  return response.json();
}

export const newPaste = (content, options = {}, key = undefined) =>
  api("POST", "paste", { content_base64: Buffer.from(content).toString("base64"), ...options }, key);
export const newLink = (url, options = {}, key = undefined) => api("POST", "urls", { url, ...options }, key);
export const newUser = () => api("POST", "keys", { user: unique("user"), tier: "premium" }, adminKey);
export const manageURL = ({ id, token }) => `/-/manage/${encodeURIComponent(id)}#token=${encodeURIComponent(token)}`;
export const rawBytes = async (url) => Buffer.from(await (await fetch(`${url}/raw`)).arrayBuffer());
export const rawText = async (url) => String(await rawBytes(url));

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const box = (page) => page.getByLabel("Text or link to share");
export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Waits for the home page's result, and returns its link. */
export async function createdLink(page) {
  await expect(page.locator("#result-url")).toBeVisible({ timeout: 120_000 });
  return page.locator("#result-url").textContent();
}

export async function signIn(page, key) {
  await page.goto("/-/sign-in");
  await page.getByLabel("Your key").fill(key);
  await button(page, "Sign in").click();
  await page.waitForURL("/-/items");
}

const inFirefox = () => test.info().project.name === "firefox";

/** Firefox tells nobody of a download from a link with that attribute, so its folder is watched. */
async function downloadInFirefox(control) {
  const folder = process.env.SNIP_DOWNLOADS;
  for (const name of await readdir(folder)) await rm(join(folder, name));
  await control.click();
  let file;
  await expect(async () => {
    // Until it is whole, the file is empty and has another beside it.
    const names = await readdir(folder);
    expect(names).toEqual([expect.not.stringMatching(/\.part$/)]);
    file = { name: names[0], bytes: await readFile(join(folder, names[0])) };
    expect(file.bytes.length).toBeGreaterThan(0);
  }).toPass({ timeout: 60_000 });
  return file;
}

export async function download(page, name = "Download") {
  if (inFirefox()) return downloadInFirefox(link(page, name));
  const [file] = await Promise.all([page.waitForEvent("download"), link(page, name).click()]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

/** Returns the bytes of a picture drawn by the browser. */
export async function picture(page) {
  const url = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 360 });
    const pen = canvas.getContext("2d");
    for (let i = 0; i < 8; i++) {
      pen.fillStyle = `hsl(${10 + 8 * i} 80% ${40 + 5 * i}%)`;
      pen.fillRect(0, 45 * i, 640, 45);
    }
    return canvas.toDataURL();
  });
  return Buffer.from(url.split(",")[1], "base64");
}

/**
 * Checks the page as it stands, at a phone's and a desktop's width and in both themes: nothing
 * overflows, and axe-core finds nothing serious. With SNIP_SCREENSHOTS set, saves pictures there.
 */
export async function inspect(page, name) {
  if (inFirefox()) return; // which cannot be given a theme
  await page.evaluate(axe.source);
  for (const [width, colorScheme, audit] of [
    [390, "light", false],
    [390, "dark", true],
    [1280, "dark", false],
    [1280, "light", true],
  ]) {
    await page.setViewportSize({ width, height: 760 });
    await page.emulateMedia({ colorScheme });
    if (process.env.SNIP_SCREENSHOTS) {
      const path = join(process.env.SNIP_SCREENSHOTS, `${name}-${width}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), `${name} overflows`).toBe(width);
    if (!audit) continue;
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const findings = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect.soft(findings, `${name} at ${width} in ${colorScheme}`).toEqual([]);
  }
}
