// An HTTP proxy between the browser and loopback, which a test can make as bad as a real network.

import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const isLoopback = (url) => url?.protocol === "http:" && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname);
const parse = (address) => (URL.canParse(address) ? new URL(address) : undefined);

/**
 * A rule applies to the requests that match, in the order in which they reach the proxy. A match is a method and
 * a path in which `*` stands for anything ("POST /p/*", "PUT *"), or a function of `{ method, url, headers }`.
 * A rule that harms applies once, unless its options say `times: n` or `times: Infinity`.
 */
class Rule {
  /** The requests that matched, as `{ method, url, headers, bytes, status, done }`. A status is the server's. */
  requests = [];
  #matches;
  #times;
  #ended = withResolvers();

  constructor(match, times, effects) {
    this.#matches = typeof match === "function" ? match : matcher(match);
    this.#times = times;
    this.effects = effects;
  }

  get count() {
    return this.requests.length;
  }

  /** How much of their bodies was passed to the server. */
  get bytes() {
    return this.requests.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  get ended() {
    return this.#ended.promise;
  }

  /** Stops matching, and lets go of what is held. */
  end() {
    this.#times = 0;
    this.#ended.resolve();
  }

  take(request) {
    if (this.count >= this.#times || !this.#matches(request)) return false;
    this.requests.push(request);
    return true;
  }
}

function withResolvers() {
  let resolve;
  const promise = new Promise((resolvePromise) => {
    resolve = resolvePromise;
  });
  return { promise, resolve };
}

function matcher(match) {
  const literals = match.split("*").map((text) => text.replace(/[^\w ]/g, "\\$&"));
  const pattern = new RegExp(`^${literals.join(".*")}$`);
  return ({ method, url }) => pattern.test(`${method} ${url.pathname}`);
}

/** One request on its way, and its response. */
class Exchange {
  constructor(incoming, outgoing, url) {
    this.incoming = incoming;
    this.outgoing = outgoing;
    this.request = { method: incoming.method, url, headers: incoming.headers, bytes: 0, status: undefined, done: false };
    this.closed = new Promise((resolve) => outgoing.on("close", resolve));
    this.failed = false;
  }

  /** Breaks the connection. */
  cut() {
    this.failed = true;
    this.outgoing.destroy();
  }

  /**
   * Fails the request where the page sees it. After a mere reset, a browser may send the request again by itself.
   * It never does after a response with two lengths, which is a network error too.
   */
  async fail() {
    this.failed = true;
    await Promise.race([this.incoming.complete || new Promise((end) => this.incoming.resume().on("end", end)), this.closed]);
    this.outgoing.socket?.end("HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n");
  }

  /** Passes the request on and the response back, running each stage's effects. One that fails the exchange ends it. */
  async relay(rules) {
    const stage = async (name, ...values) => {
      for (const rule of rules) if (!this.failed) await rule.effects[name]?.(this, rule, ...values);
      return !this.failed && !this.outgoing.destroyed;
    };
    if (!(await stage("request"))) return;
    const { method, url, headers } = this.request;
    const upstream = send(url, { method, headers: { ...headers, connection: "keep-alive" }, agent: false });
    this.closed.then(() => upstream.destroy());
    upstream.on("error", () => {}); // A server that rejects a body may stop reading it. Its response still counts.
    this.#sendBody(upstream, stage).catch(() => this.cut());

    const [response] = await once(upstream, "response");
    this.request.status = response.statusCode;
    if (!(await stage("response", response))) return;
    this.writeHead(response);
    response.on("error", () => this.cut()).pipe(this.outgoing);
  }

  async #sendBody(upstream, stage) {
    for await (const chunk of this.incoming) {
      if (!(await stage("chunk"))) return;
      this.request.bytes += chunk.length;
      if (!upstream.destroyed) await Promise.race([new Promise((sent) => upstream.write(chunk, sent)), this.closed]);
    }
    upstream.end();
  }

  writeHead(response) {
    // With no connection used twice, a cut seldom makes the browser send a request again by itself.
    this.outgoing.writeHead(response.statusCode, { ...response.headers, connection: "close" });
  }
}

export class Network {
  #rules = [];
  #open = new Set();
  #failed = new Set();
  #tunnels = new Set();
  #browser;
  #server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => this.#serve(incoming, outgoing));

  static async start(browser) {
    const network = new Network();
    network.#browser = browser;
    network.#server.on("connect", (incoming, socket) => network.#tunnel(incoming, socket));
    await once(network.#server.listen(0, "127.0.0.1"), "listening");
    return network;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
    for (const socket of this.#tunnels) socket.destroy();
  }

  /** Says whether the proxy failed a request for this address on purpose. */
  failed(address) {
    return this.#failed.has(address.split("#")[0]) || [...this.#open].some((e) => e.failed && e.request.url.href === address);
  }

  /** Only counts. */
  watch(match) {
    return this.#add(match, Infinity, {});
  }

  /** Keeps requests from the server until the rule ends. */
  hold(match, { times = 1 } = {}) {
    return this.#add(match, times, { request: (_, rule) => rule.ended });
  }

  /** Lets the server act, and keeps its responses from the browser until the rule ends. */
  holdResponse(match, { times = 1 } = {}) {
    return this.#add(match, times, { response: (_, rule) => rule.ended });
  }

  /** Lets the server act, and makes its responses late. */
  delay(match, milliseconds, { times = 1 } = {}) {
    return this.#add(match, times, { response: () => sleep(milliseconds) });
  }

  /** Fails requests before they reach the server. */
  drop(match, { times = 1 } = {}) {
    return this.#add(match, times, { request: (exchange) => exchange.fail() });
  }

  /** Lets the server act, and loses its responses: whole, or after so many bytes of their bodies. */
  loseResponse(match, { times = 1, after } = {}) {
    return this.#add(match, times, {
      async response(exchange, _, response) {
        const body = Buffer.concat(await response.toArray());
        if (after === undefined) return exchange.fail();
        exchange.failed = true;
        exchange.writeHead(response);
        exchange.outgoing.flushHeaders();
        await new Promise((sent) => exchange.outgoing.write(body.subarray(0, Math.min(after, body.length - 1)), sent));
        exchange.outgoing.socket?.end();
      },
    });
  }

  /** Leaves requests open for good, with nothing passing either way: at once, or after so many bytes of each body. */
  silence(match, { times = 1, after = 0 } = {}) {
    const hang = (exchange) => (exchange.request.bytes >= after ? exchange.closed : undefined);
    return this.#add(match, times, { request: hang, chunk: hang, response: (exchange) => exchange.closed });
  }

  /** Breaks every matching connection, once, when their bodies together reach so many bytes. Later requests pass. */
  cutAfter(match, bytes) {
    const chunk = (_, rule) => {
      if (rule.bytes < bytes) return;
      rule.end();
      for (const exchange of this.#open) if (rule.requests.includes(exchange.request)) exchange.cut();
    };
    return this.#add(match, Infinity, { chunk });
  }

  /** Breaks every connection and fails every request, and tells the pages so. Returns the way back online. */
  async offline() {
    const rule = this.drop("*", { times: Infinity });
    const tell = (offline) => Promise.all(this.#browser.contexts().map((context) => context.setOffline(offline)));
    await tell(true);
    for (const exchange of this.#open) exchange.cut();
    return async () => {
      rule.end();
      await tell(false);
    };
  }

  #add(match, times, effects) {
    const rule = new Rule(match, times, effects);
    this.#rules.push(rule);
    return rule;
  }

  #serve(incoming, outgoing) {
    const url = parse(incoming.url);
    if (!isLoopback(url)) return outgoing.writeHead(502).end("Tests reach only loopback.");
    const exchange = new Exchange(incoming, outgoing, url);
    this.#open.add(exchange);
    exchange.closed.then(() => {
      exchange.request.done = true;
      this.#open.delete(exchange);
      if (exchange.failed) this.#failed.add(url.href);
    });
    exchange.relay(this.#rules.filter((rule) => rule.take(exchange.request))).catch(() => outgoing.destroy());
  }

  // Playwright's own requests (page.request, route.fetch) come as tunnels, to which no rule applies.
  #tunnel(incoming, socket) {
    const url = parse(`http://${incoming.url}`);
    socket.on("error", () => socket.destroy());
    if (!isLoopback(url)) return socket.end("HTTP/1.1 502 Tests reach only loopback\r\n\r\n");
    const upstream = connect(Number(url.port || 80), url.hostname.replace(/[[\]]/g, ""), () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    upstream.on("error", () => socket.destroy());
    this.#tunnels.add(socket).add(upstream);
  }
}
