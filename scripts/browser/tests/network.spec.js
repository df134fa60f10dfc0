// The other tests trust the proxy to do what they ask of it.

import { once } from "node:events";
import { createServer } from "node:http";
import { test as base, expect } from "./support.js";

const test = base.extend({
  // A server that notes the size of each whole body that it is sent, with the page on its origin.
  received: async ({ page }, use) => {
    const sizes = [];
    const server = createServer((request, response) => {
      let size = 0;
      request.on("data", (chunk) => {
        size += chunk.length;
      });
      request.on("end", () => {
        if (request.method === "POST") sizes.push(size);
        response.setHeader("Content-Type", "text/html").end("the answer");
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await use(sizes);
    server.close().closeAllConnections();
  },
});

const post = (page, size = 1) =>
  page.evaluate(async (size) => {
    const response = await fetch("/a/b", { method: "POST", body: new Uint8Array(size) }).catch(() => {});
    return response?.text().catch(() => "half an answer") ?? "no answer";
  }, size);

test("a request or an answer is lost once, and the browser does not hide it", async ({ page, network, received }) => {
  const all = network.watch("POST /a/*");
  network.drop("POST /a/b");
  expect([await post(page, 1), received]).toEqual(["no answer", []]);
  network.loseAnswer("POST *");
  expect([await post(page, 2), received]).toEqual(["no answer", [2]]);
  network.loseAnswer("POST *", { after: 3 });
  expect([await post(page, 3), received]).toEqual(["half an answer", [2, 3]]);
  expect([await post(page, 4), all.count, all.bytes]).toEqual(["the answer", 4, 9]);
});

test("a request, then its answer, is held until the rule ends", async ({ page, network, received }) => {
  const [request, answer] = [network.hold("POST *"), network.holdAnswer("POST *")];
  const result = post(page);
  await expect.poll(() => request.count).toBe(1);
  expect([await post(page, 2), received]).toEqual(["the answer", [2]]);
  request.end();
  await expect.poll(() => answer.requests).toMatchObject([{ status: 200, done: false }]);
  answer.end();
  expect(await result).toBe("the answer");
});

test("a body is cut, or goes silent, part of the way", async ({ page, network, received }) => {
  const cut = network.cutAfter("POST *", 1 << 20);
  expect(await post(page, 4 << 20)).toBe("no answer");
  expect(cut.bytes >> 20).toBe(1);

  const silent = network.silence("POST *", { after: 1 << 20 });
  const result = post(page, 4 << 20);
  await expect.poll(() => silent.bytes >> 20).toBe(1);
  const online = await network.offline();
  expect([await result, await post(page), received]).toEqual(["no answer", "no answer", []]);
  await online();
  expect(await post(page, 4 << 20)).toBe("the answer");
});

test("a context that a test makes is behind the proxy too", async ({ browser, network }) => {
  const home = network.watch("GET /");
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto("/");
  expect(home.count).toBe(1);
  await page.close();
});
