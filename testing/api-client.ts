import assert from "node:assert/strict";

/** The REST API under one key. */
export function apiClient(url, key) {
  /** Gives the reply, whatever its status. */
  async function call(method, path, body?, headers = {}) {
    const isJson = body !== undefined && !(body instanceof FormData);
    const reply = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, ...(isJson && { "content-type": "application/json" }), ...headers },
      body: isJson ? JSON.stringify(body) : body,
    });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const json = reply.headers.get("content-type")?.includes("json")
      ? JSON.parse(bytes.toString() || "null")
      : undefined;
    return { status: reply.status, ok: reply.ok, headers: reply.headers, bytes, json };
  }

  /** Gives the body of a reply that must be a success. */
  async function api(method, path, body?, headers?) {
    const reply = await call(method, path, body, headers);
    assert.ok(reply.ok, `${method} ${path} answered ${reply.status}: ${reply.bytes.toString().slice(0, 500)}`);
    return reply.json;
  }

  /** Every row of a list. */
  async function list(path, query = {}) {
    const rows = [];
    let cursor;
    do {
      const page = await api(
        "GET",
        `${path}?${new URLSearchParams({ limit: "200", ...query, ...(cursor && { cursor }) })}`,
      );
      rows.push(...page.data);
      cursor = page.nextCursor;
    } while (cursor);
    return rows;
  }

  return { call, api, list };
}
