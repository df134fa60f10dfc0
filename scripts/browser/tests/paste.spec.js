import { api, box, button, clipboard, download, expect, inspect, link, manageURL, newPaste, picture, test } from "./support.js";

const program = `// Package retry calls a function until it succeeds.
package retry

import (
	"context"
	"fmt"
	"time"
)

// Do waits twice as long after each failure, and gives up with ctx.
func Do(ctx context.Context, try func() error) error {
	for wait := 50 * time.Millisecond; ; wait *= 2 {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return fmt.Errorf("gave up after %s: %w", wait, err)
		}
	}
}
`;

const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);

/** A server that is short of time shows plain text, so ask for a new paste until it has enough. */
async function openRendered(page, content, options) {
  await expect(async () => {
    await page.goto((await newPaste(content, options)).short_url);
    expect(await page.getByText("Shown as plain text").count()).toBe(0);
  }).toPass();
}

test("code is highlighted, and its lines can be linked", async ({ page }) => {
  await openRendered(page, program, { name: "retry.go" });
  expect(await colourOf(page.locator("#L2 .k"))).not.toBe(await colourOf(page.locator("#L2")));
  const number = { position: { x: 25, y: 8 } };
  await page.locator("#L17").click(number);
  await page.locator("#L21").click({ ...number, modifiers: ["Shift"] });
  await expect(page).toHaveURL(/#L17-L21$/);
  await page.reload();
  await expect(page.locator(".chosen")).toHaveCount(5);
  await inspect(page, "code");
  await page.getByLabel("Link to lines").fill("3");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/#L3$/);

  await page.setViewportSize({ width: 390, height: 700 });
  const scrolls = () => page.locator("pre").evaluate((pre) => pre.scrollWidth > pre.clientWidth);
  expect(await scrolls()).toBe(true);
  await page.getByLabel("Wrap").check();
  expect(await scrolls()).toBe(false);

  await button(page, "QR").click();
  await expect(page.getByAltText("QR code")).toBeVisible();
  await page.keyboard.press("Escape");
  expect(await download(page)).toEqual({ name: "retry.go", bytes: Buffer.from(program) });
  await link(page, "Raw").click();
  await expect(page.locator("body")).toContainText("package retry");
});

test("the page, Copy, Fork and Edit hold the same awkward text", async ({ page }) => {
  const text = "\n\\n `x` </textarea></script><b> {{.}} &amp;\n\ttab  ";
  const paste = await newPaste(text, { language: "html" });
  await page.goto(paste.short_url);
  expect(await page.locator("#code").textContent()).toBe(text);
  await button(page, "Copy").click();
  await expect.poll(() => clipboard(page)).toBe(text);
  await button(page, "Fork").click();
  await expect(box(page)).toHaveValue(text);
  await page.goto(manageURL(paste));
  await expect(page.getByLabel("Text", { exact: true })).toHaveValue(text);
  await page.goto(paste.short_url);
  await link(page, "Edit").click();
  await expect(page.getByLabel("Text", { exact: true })).toHaveValue(text);
});

test("Markdown is rendered, with a source view, and runs nothing", async ({ page }) => {
  const source = `# Release notes

Version 2 is **faster** and has [a guide](#upgrading). Run \`make install\` to get it.

| Operation | Before | After |
|---|--:|--:|
| Redirect | 12 ms | 3 ms |
| Upload | 9 s | 4 s |

## Upgrading

- [x] Back up the data
- [ ] Restart

\`\`\`sh
snip serve --data /var/lib/snip # as before
\`\`\`

> Keys keep working. ![chart](https://example.com/chart.png)

<script>document.title = "ran"</script>
`;
  await openRendered(page, source, { name: "NOTES.md" });
  await expect(page.getByRole("cell", { name: "12 ms" })).toBeVisible();
  await expect(page).toHaveTitle("NOTES.md · snip");
  await inspect(page, "markdown");
  await page.getByText("Source", { exact: true }).click();
  await expect(page.locator("#L1")).toBeVisible();
  await expect(page.getByRole("table")).toBeHidden();
});

test("a CI log shows its colours, not its escapes", async ({ page }) => {
  const log =
    "\x1b[1m$ make test\x1b[0m\n10%\r100%\n\x1b[32mok\x1b[0m   snip/store  0.4s\n\x1b[31;1mFAIL\x1b[0m snip/web \x1b[43m 2 slow \x1b[0m\n";
  await openRendered(page, log);
  await page.locator("#code").selectText();
  await page.keyboard.press("Control+C");
  expect((await clipboard(page)).trimEnd()).toBe("$ make test\n100%\nok   snip/store  0.4s\nFAIL snip/web  2 slow");
  await page.locator("h1").click();
  expect(await colourOf(page.getByText("FAIL"))).not.toBe(await colourOf(page.getByText("ok", { exact: true })));
  await button(page, "Copy").click();
  await expect.poll(() => clipboard(page)).toBe(log);
  await inspect(page, "log");
});

test("500 KB on one line opens as plain text", async ({ page }) => {
  await page.goto((await newPaste("var a=1;".repeat(64_000), { name: "min.js" })).short_url);
  await expect(page.getByText("Shown as plain text")).toBeVisible();
  expect(await page.locator("#code").textContent()).toHaveLength(512_000);
});

test("odd bytes open, and download exactly", async ({ page }) => {
  for (const content of ["a\r\nb\r\n", "\xEF\xBB\xBFbom", "nul\0byte", "caf\xE9 au lait\n"]) {
    const bytes = Buffer.from(content, "latin1");
    expect((await page.goto((await newPaste(bytes)).short_url)).status()).toBe(200);
    expect((await download(page)).bytes).toEqual(bytes);
  }
});

test("file names are shown as text, and download safely", async ({ page }) => {
  for (const [name, shown, saved] of [
    ['<b>"a";.txt', '<b>"a";.txt', /^[^<>"]+\.txt$/],
    ["отчёт 1.pdf", "отчёт 1.pdf", /^отчёт 1\.pdf$/],
    ["../../x", /x$/, /^[^./][^/]*$/],
  ]) {
    await page.goto((await newPaste("text", { name })).short_url);
    await expect(page.locator("h1")).toHaveText(shown);
    expect((await download(page)).name).toMatch(saved);
  }
});

test("HTML and SVG never run", async ({ page }) => {
  const script = '<script>localStorage.setItem("ran", "yes")</script>';
  for (const [name, content] of [
    ["a.html", `<!doctype html><html>${script}</html>`],
    ["a.svg", `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`],
  ]) {
    const paste = await newPaste(content, { name });
    for (const url of [paste.raw_url, paste.short_url]) {
      await page.goto(url);
      await expect(page.locator("body")).toContainText(script);
    }
    expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
  }
});

/** Returns a second of silence as a WAV file. */
function silence() {
  const header = "52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000";
  return Buffer.concat([Buffer.from(header, "hex"), Buffer.alloc(8000, 128)]);
}

/** Returns a short WebM film made by the browser. */
async function film(page) {
  const bytes = await page.evaluate(async () => {
    const canvas = document.createElement("canvas");
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
    const chunks = [];
    const drawing = setInterval(() => canvas.getContext("2d").fillRect(Math.random() * 300, 0, 9, 150), 20);
    await new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => chunks.push(data) > 3 && resolve();
      recorder.start(100);
    });
    clearInterval(drawing);
    return [...new Uint8Array(await new Blob(chunks).arrayBuffer())];
  });
  return Buffer.from(bytes);
}

test("images, audio and video are previewed, also after a view is spent", async ({ page }) => {
  await page.goto("/");
  for (const [tag, name, bytes] of [
    ["img", "sunset.png", await picture(page)],
    ["audio", "quiet.wav", silence()],
    ["video", "bars.webm", await film(page)],
  ]) {
    const loaded = () => page.locator(`#preview ${tag}`).evaluate((media) => media.naturalWidth ?? media.readyState);
    await page.goto((await newPaste(bytes, { name })).short_url);
    await expect.poll(loaded).toBeGreaterThan(0);
    await inspect(page, tag);

    await page.goto((await newPaste(bytes, { name, max_views: 1 })).short_url);
    await button(page, "Open paste").click();
    await expect.poll(loaded).toBeGreaterThan(0);
    expect(await download(page)).toEqual({ name, bytes });
  }
});

test("a file that is still being uploaded appears when it is ready", async ({ page }) => {
  const { id, token, short_url, parts } = await api("POST", "uploads", { name: "late.txt", size: 4 });
  await page.goto(short_url);
  await expect(page.getByText("still on its way")).toBeVisible();
  await inspect(page, "pending");
  await fetch(parts[0].url, { method: "PUT", body: "late" });
  await api("POST", `uploads/${id}/complete`, undefined, token);
  await expect(page.locator("#code")).toHaveText("late", { timeout: 60_000 });
});

test("Fork keeps the language", async ({ page }) => {
  await page.goto((await newPaste("x = 1", { language: "ruby" })).short_url);
  await button(page, "Fork").click();
  await expect(page.locator("#language")).toHaveValue(/^ruby$/i);
});
