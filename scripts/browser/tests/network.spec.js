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
        response.setHeader("Content-Type", "text/html").end("the response");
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
    return response?.text().catch(() => "half a response") ?? "no response";
  }, size);

test("a request or a response is lost once, and the browser does not hide it", async ({ page, network, received }) => {
  const all = network.watch("POST /a/*");
  network.drop("POST /a/b");
  expect([await post(page, 1), received]).toEqual(["no response", []]);
  network.loseResponse("POST *");
  expect([await post(page, 2), received]).toEqual(["no response", [2]]);
  network.loseResponse("POST *", { after: 3 });
  expect([await post(page, 3), received]).toEqual(["half a response", [2, 3]]);
  expect([await post(page, 4), all.count, all.bytes]).toEqual(["the response", 4, 9]);
});

test("a request, then its response, is held until the rule ends", async ({ page, network, received }) => {
  const [request, response] = [network.hold("POST *"), network.holdResponse("POST *")];
  const result = post(page);
  await expect.poll(() => request.count).toBe(1);
  expect([await post(page, 2), received]).toEqual(["the response", [2]]);
  request.end();
  await expect.poll(() => response.requests).toMatchObject([{ status: 200, done: false }]);
  response.end();
  expect(await result).toBe("the response");
});

test("a body is cut, or goes silent, part of the way", async ({ page, network, received }) => {
  const cut = network.cutAfter("POST *", 1 << 20);
  expect(await post(page, 4 << 20)).toBe("no response");
  expect(cut.bytes >> 20).toBe(1);

  const silent = network.silence("POST *", { after: 1 << 20 });
  const result = post(page, 4 << 20);
  await expect.poll(() => silent.bytes >> 20).toBe(1);
  const online = await network.offline();
  expect([await result, await post(page), received]).toEqual(["no response", "no response", []]);
  await online();
  expect(await post(page, 4 << 20)).toBe("the response");
});

test("a context that a test makes is behind the proxy too", async ({ browser, network }) => {
  const home = network.watch("GET /");
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto("/");
  expect(home.count).toBe(1);
  await page.close();
});
