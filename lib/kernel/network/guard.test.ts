import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { request } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { createDispatcher, guardedLookup, guardedSocket } from "./connect";
import { checkUrl } from "./guard";

const listing = (...privateHosts: string[]) => ({ settings: { privateHosts } });

describe("judging a URL, with no connection", () => {
  test.each([
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f.0.0.1",
    "0.0.0.0",
    "10.1.2.3",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.10.10",
    "100.64.0.1",
    "224.0.0.1",
    "[::1]",
    "[::]",
    "[::ffff:10.0.0.1]",
    "[::10.0.0.1]",
    "[64:ff9b::a00:1]",
    "[2002:a00:1::]",
    "[fd00::1]",
    "[fe80::1]",
    "localhost",
    "LOCALHOST.",
    "shop.localhost",
    "billing.internal",
  ])("%s is refused, by an error that names the setting", (host) => {
    expect(() => checkUrl(listing(), `https://${host}/in`, "test")).toThrow(/not a public.*QUITTANCE_PRIVATE_HOSTS/);
  });

  test.each(["shop.example.com", "93.184.215.14", "[2606:2800:21f:cb07::1]"])("%s is public", (host) => {
    expect(checkUrl(listing(), `https://${host}/in`, "live").hostname).toBe(host);
  });

  test("a listed host is allowed in any spelling, by plain http too, and no other with it", () => {
    const ctx = listing("127.0.0.1", "::1");
    for (const host of ["127.0.0.1", "127.1", "[::ffff:127.0.0.1]", "[0:0:0:0:0:0:0:1]"])
      expect(checkUrl(ctx, `http://${host}:8080/in`, "live").port).toBe("8080");
    expect(() => checkUrl(ctx, "http://127.0.0.2/in", "live")).toThrow("QUITTANCE_PRIVATE_HOSTS");
  });

  test("live data needs https; test data does not", () => {
    expect(() => checkUrl(listing(), "http://shop.example.com", "live")).toThrow("must use https");
    expect(checkUrl(listing(), "http://shop.example.com", "test").protocol).toBe("http:");
  });

  test.each([
    ["shop.example.com/in", "starts with https://"],
    ["ftp://shop.example.com", "starts with https://"],
    ["https://me:secret@shop.example.com", "user name or password"],
  ])("%s is refused", (url, cause) => {
    expect(() => checkUrl(listing(), url, "test")).toThrow(cause);
  });
});

describe("connecting to a loopback server", () => {
  async function serve() {
    const seen = { connections: 0 };
    const server = createServer((_, response) => response.end("here")).listen(0, "127.0.0.1");
    server.on("connection", () => seen.connections++);
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return { seen, port: (server.address() as AddressInfo).port };
  }

  test.each(["127.0.0.1", "localhost"])("%s is reached only once it is listed", async (host) => {
    const { seen, port } = await serve();
    const url = `http://${host}:${port}`;
    await expect(request(url, { dispatcher: createDispatcher(listing()) })).rejects.toThrow("QUITTANCE_PRIVATE_HOSTS");
    await expect(guardedSocket(listing(), host, port, AbortSignal.timeout(5000))).rejects.toThrow("not a public");
    expect(seen.connections).toBe(0);
    const reply = await request(url, { dispatcher: createDispatcher(listing(host)) });
    expect(await reply.body.text()).toBe("here");
  });

  test("a name is judged by the address that it leads to", async () => {
    await expect(promisify(guardedLookup(listing()))("localhost", {})).rejects.toThrow("QUITTANCE_PRIVATE_HOSTS");
    expect(await promisify(guardedLookup(listing("127.0.0.1")))("localhost", { all: true })).toEqual([
      { address: "127.0.0.1", family: 4 },
    ]);
  });
});
