import { FormData, type Dispatcher } from "undici";

/** A reply that the product must never give. */
export class BadReply extends Error {}

export type Fields = Record<string, unknown>;

export interface Client {
  /** Gives undefined for a refusal, which is never a fault. */
  attempt<T>(method: string, path: string, body?: Fields | FormData): Promise<T | undefined>;
  /** For a call that must succeed. */
  call<T>(method: string, path: string, body?: Fields | FormData): Promise<T>;
  list<T>(path: string, query?: Record<string, string>): Promise<T[]>;
}

export interface Exchange {
  method: string;
  path: string;
  body?: Fields;
  status: number;
  text: string;
}

/** The REST API under one key. `witness` sees every call. */
export function connect(server: Dispatcher, key: string, witness: (exchange: Exchange) => void = () => {}): Client {
  async function send(method: string, path: string, given?: Fields | FormData) {
    const body = given instanceof FormData ? undefined : given;
    const reply = await server.request({
      method,
      path: `/api/v1${path}`,
      headers: { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }) },
      body: given instanceof FormData ? given : JSON.stringify(body),
    });
    const exchange = { method, path, body, status: reply.statusCode, text: await reply.body.text() };
    witness(exchange);
    return exchange;
  }

  const bad = ({ method, path, status, text }: Exchange) =>
    new BadReply(`${method} ${path} answered ${status}: ${text.slice(0, 300)}`);

  async function attempt<T>(method: string, path: string, body?: Fields | FormData) {
    const exchange = await send(method, path, body);
    if (exchange.status >= 500) throw bad(exchange);
    return exchange.status < 300 ? (JSON.parse(exchange.text) as T) : undefined;
  }

  async function call<T>(method: string, path: string, body?: Fields | FormData) {
    const exchange = await send(method, path, body);
    if (exchange.status >= 300) throw bad(exchange);
    return JSON.parse(exchange.text) as T;
  }

  async function list<T>(path: string, query: Record<string, string> = {}) {
    const rows: T[] = [];
    for (let cursor: string | null = ""; cursor !== null;) {
      const search: URLSearchParams = new URLSearchParams({ limit: "200", ...query, ...(cursor && { cursor }) });
      const page = await call<{ data: T[]; nextCursor: string | null }>("GET", `${path}?${search}`);
      rows.push(...page.data);
      cursor = page.nextCursor;
    }
    return rows;
  }

  return { attempt, call, list };
}
