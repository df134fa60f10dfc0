import { api, button, expect, inspect, link, newPaste, newUser, signIn, test } from "./support.js";

test("a mistyped short link shows the name that was tried, as text", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  expect((await page.goto("/sprnig-menu")).status()).toBe(404);
  await expect(page.locator("h1")).toHaveText("Nothing here");
  await expect(page.locator("#tried")).toHaveText("/sprnig-menu");
  await inspect(page, "not-found");
  await page.goto("/<b>меню");
  await expect(page.locator("#tried")).toHaveText("/<b>меню");
});

test("a browser gets a page for bytes that are gone, and for an unknown route", async ({ page, expectedFailures }) => {
  expectedFailures.push(404);
  const paste = await newPaste("text", { expires: "1s" });
  await expect.poll(async () => (await fetch(paste.raw_url)).status).toBe(404);
  for (const url of [paste.raw_url, "/-/nope"]) {
    expect((await page.goto(url)).status()).toBe(404);
    await expect(page.locator("h1")).toHaveText("Nothing here");
  }
});

test("the bytes of a gated paste lead to its gate", async ({ page, expectedFailures }) => {
  expectedFailures.push(403);
  await page.goto((await newPaste("the secret", { max_views: 1 })).raw_url);
  await expect(page.locator("body")).not.toContainText("POST");
  await link(page, "Go to its page").click();
  await button(page, "Open paste").click();
  await expect(page.locator("#code")).toHaveText("the secret");
});

test("a third user on a private paste learns who is signed in, and can change that", async ({ page, expectedFailures }) => {
  expectedFailures.push(403);
  const [owner, third] = [await newUser(), await newUser()];
  const paste = await api("POST", "paste", { content: "one\ntwo\n", private: true }, owner.key);
  await signIn(page, third.key);
  await page.goto(`${paste.short_url}#L2`);
  await expect(page.locator("main")).toContainText(`You are signed in as ${third.user}.`);
  await expect(page.locator("main")).not.toContainText(/credential|Authorization|Bearer/);
  await inspect(page, "forbidden");
  await link(page, "Sign in with another key").click();
  await page.getByLabel("Your key").fill(owner.key);
  await button(page, "Sign in").click();
  await expect(page.locator(".chosen")).toHaveText("two");
});
