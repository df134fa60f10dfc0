import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { box, button, createdLink, download, expect, inspect, link, picture, rawText, test } from "./support.js";

/** Runs the command line against the server under test, with a configuration of its own. */
function snip(args, input) {
  const env = { SNIP_CONFIG_DIR: test.info().outputPath("config"), SNIP_SERVER: process.env.SNIP_URL };
  return execFileSync(process.env.SNIP_BINARY, args, { input, env });
}

test("the command line reads what the browser encrypts, and neither key nor text is sent or kept", { tag: "@firefox" }, async ({
  page,
}) => {
  const sent = [];
  page.on("request", (request) =>
    sent.push(`${request.url().split("#")[0]} ${JSON.stringify(request.headers())} ${request.postData()}`),
  );
  const text = "attack at dawn é\n".repeat(5000); // two chunks
  await page.goto("/");
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await box(page).press("Control+V");
  await page.getByText("Encrypt", { exact: true }).click();
  await expect(page.locator("#summary")).toContainText("Encrypted paste");
  await button(page, "Create paste").click();
  const url = await createdLink(page);
  await inspect(page, "created-encrypted");
  const [address, key] = url.split("#");
  expect(String(snip(["get", url]))).toBe(text);
  expect(await rawText(address)).not.toContain("attack");

  await page.goto(url);
  await expect(page.locator("#L5000")).toHaveText("attack at dawn é");
  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  for (const secret of [key, "attack"]) expect(`${sent} ${kept}`).not.toContain(secret);
});

test("the browser reads what the command line encrypts", { tag: "@firefox" }, async ({ page }, info) => {
  await page.goto("/");
  // The second fills its last chunk exactly.
  const files = { "отчёт.bin": randomBytes(200_000), "a.bin": randomBytes(65536 - 7), "sunset.png": await picture(page) };
  for (const [name, bytes] of Object.entries(files)) {
    await writeFile(info.outputPath(name), bytes);
    await page.goto(String(snip(["--encrypt", info.outputPath(name)])).trim());
    await expect(page.locator("h1")).toHaveText(name);
    expect(await download(page)).toEqual({ name, bytes });
  }
  await expect.poll(() => page.locator("#preview img").evaluate((image) => image.naturalWidth)).toBe(640);
});

test("a burn paste survives a missing or wrong key until the link is corrected", async ({ page, browser }) => {
  const url = String(snip(["--encrypt", "--max-views", "1"], "one\ntwo\n")).trim();
  const [address] = url.split("#");
  const scriptless = await browser.newPage({ javaScriptEnabled: false });
  await scriptless.goto(url);
  await expect(button(scriptless, "Open paste")).toBeDisabled();
  expect(await scriptless.locator("main").innerText()).toContain("needs JavaScript");
  await scriptless.close();

  await page.goto(url.slice(0, -1));
  await expect(page.getByText("lacks its key")).toBeVisible();
  await expect(button(page, "Open paste")).toBeDisabled();
  await page.goto(`${address}#${"A".repeat(43)}`);
  await button(page, "Open paste").click();
  await expect(page.getByText("does not fit")).toBeVisible();
  await page.goto(url);
  await expect(page.locator("#L2")).toHaveText("two");
  await page.locator("#L2").click({ position: { x: 25, y: 8 } });
  expect(new URL(page.url()).hash).toBe(new URL(url).hash);
  await inspect(page, "encrypted");
});

test("an encrypted paste is edited under the same key, and merges in the browser", { tag: "@firefox" }, async ({
  page,
  context,
  expectedFailures,
}) => {
  expectedFailures.push(409);
  await page.goto("/");
  await box(page).fill("one\ntwo\n");
  await page.getByText("Encrypt", { exact: true }).click();
  await button(page, "Create paste").click();
  const url = await createdLink(page);
  await page.goto(url);
  await link(page, "Edit").click();
  const other = await context.newPage();
  await other.goto(page.url());
  const [first, second] = [page, other].map((tab) => tab.getByLabel("Text", { exact: true }));
  for (const editor of [first, second]) await expect(editor).toHaveValue("one\ntwo\n");
  await Promise.all([first.fill("ONE\ntwo\n"), second.fill("one\nTWO\n")]);
  await expect.poll(() => String(snip(["get", url]))).toBe("ONE\nTWO\n");
});

test("Encrypt cannot be chosen while the script that encrypts is missing", async ({ page, expectedFailures }) => {
  expectedFailures.push("ERR_FAILED");
  await page.route("**/e2e.js", (route) => route.abort());
  await page.goto("/");
  await expect(page.getByLabel("Encrypt")).toBeDisabled();
});

test("a mistyped key is corrected on the page that spent the view", { tag: "@firefox" }, async ({ page }) => {
  const [address, key] = String(snip(["--encrypt", "--max-views", "2"], "the secret"))
    .trim()
    .split("#");
  const mistyped = (key[0] === "A" ? "B" : "A") + key.slice(1);
  await page.goto(`${address}#${mistyped}`);
  await button(page, "Open paste").click();
  await expect(page.getByText("The paste is still here")).toBeVisible();
  await button(page, "Decrypt").click();
  await expect(page.locator("#key-error")).toContainText("does not fit");
  await inspect(page, "correct-key");
  await page.getByLabel("Key, or the whole link").fill(`${address}#${key}`);
  await page.keyboard.press("Enter");
  await expect(page.locator("#code")).toHaveText("the secret");
  await expect(page.locator("#edit")).toHaveAttribute("href", new RegExp(`key=${key}$`));
});

test("a tab that left a mistyped key's page can open the paste again", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const url = String(snip(["--encrypt", "--max-views", "1"], "the secret")).trim();
  await page.goto(url.replace(/#.*/, `#${"A".repeat(43)}`));
  await button(page, "Open paste").click();
  await expect(page.getByText("does not fit")).toBeVisible();
  await page.goto("/");
  await page.goto(url);
  await button(page, "Open again").click();
  await expect(page.locator("#code")).toHaveText("the secret");
});

test("punctuation after the key is ignored", async ({ page }) => {
  for (const punctuation of [".", ")", '").']) {
    await page.goto(String(snip(["--encrypt", "--max-views", "1"], "the secret")).trim() + punctuation);
    await button(page, "Open paste").click();
    await expect(page.locator("#code")).toHaveText("the secret");
  }
});

test(
  "the download of an opened burn file is tried again until it arrives",
  { tag: "@firefox" },
  async ({ page, network }, info) => {
    const bytes = randomBytes(1_100_000);
    await writeFile(info.outputPath("keys.bin"), bytes);
    await page.goto(String(snip(["--encrypt", "--max-views", "1", info.outputPath("keys.bin")])).trim());
    const ofStorage = ({ method, url }) => method === "GET" && url.searchParams.size > 1;
    const cut = network.loseResponse(ofStorage, { after: 500_000, times: 2 });
    await button(page, "Open paste").click();
    await expect(page.locator("h1")).toHaveText("keys.bin");
    expect(cut.count).toBe(2);
    expect((await download(page)).bytes.equals(bytes)).toBe(true);
  },
);

test("an encrypted save whose response is lost is no conflict", async ({ page, network }) => {
  await page.goto("/");
  await box(page).fill("one");
  await page.getByText("Encrypt", { exact: true }).click();
  await button(page, "Create paste").click();
  const url = await createdLink(page);
  await link(page, "Manage").click();
  network.loseResponse("PATCH *");
  await page.getByLabel("Text", { exact: true }).fill("one two");
  await expect(page.locator("#saving")).toHaveText(/Not saved: /);
  await page.getByLabel("Text", { exact: true }).fill("one two three");
  await expect.poll(() => String(snip(["get", url]))).toBe("one two three");
});

test("a reload of an opened encrypted paste spends no second view", async ({ page }) => {
  for (const punctuation of ["", "."]) {
    await page.goto(String(snip(["--encrypt", "--max-views", "1"], "the secret")).trim() + punctuation);
    await button(page, "Open paste").click();
    await expect(page.locator("#code")).toHaveText("the secret");
    expect((await page.reload()).status()).toBe(200);
    await expect(page.locator("#code")).toHaveText("the secret");
  }
});
