// The client that the package exports. It is built apart from the server, so this folder imports nothing.

export interface ClientOptions {
  /** Where Quittance runs, such as https://pay.example.com. */
  url: string;
  /** An API key. */
  key: string;
  /** How long to wait for an answer; 60,000 unless given. A download's body has no limit. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** A write that is repeated with the same id within an hour is carried out once. */
  requestId?: string;
}

/** Quittance refused a call, or failed on it. */
export class QuittanceError extends Error {
  override name = "QuittanceError";
  readonly status: number;
  /** For a program, where it can act on the cause. */
  readonly data: { code?: string; [detail: string]: unknown } | undefined;

  constructor(status: number, message: string, data?: Record<string, unknown>) {
    super(message);
    this.status = status;
    this.data = data;
  }
}

export interface Route {
  method: string;
  path: string;
  /** The answer is a file, so the caller gets the `Response`. */
  isDownload?: boolean;
}

type Fields = Record<string, unknown>;

const DEFAULT_TIMEOUT_MS = 60_000;

function queryOf(value: unknown, name: string): [string, string][] {
  if (value === undefined || value === null) return [];
  if (value instanceof Date) return [[name, value.toISOString()]];
  if (typeof value !== "object") return [[name, typeof value === "string" ? value : JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, item]) => queryOf(item, name ? `${name}[${key}]` : key));
}

function formOf(fields: Fields): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined || value === null) continue;
    const plain = value instanceof Date ? value.toISOString() : value;
    form.set(name, typeof plain === "string" || plain instanceof Blob ? plain : JSON.stringify(plain));
  }
  return form;
}

function requestFor({ method, path }: Route, input: Fields, { url, key }: ClientOptions, requestId?: string) {
  const fields = { ...input };
  const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = fields[name];
    // An empty or dotted step would turn the address into another operation's.
    if (typeof value !== "string" || /^\.{0,2}$/.test(value)) throw new TypeError(`${name}: is required`);
    delete fields[name];
    return encodeURIComponent(value);
  });
  const address = new URL(filled, url);
  const headers: Record<string, string> = { authorization: `Bearer ${key}` };
  if (requestId) headers["quittance-request-id"] = requestId;
  if (method === "GET") {
    address.search = new URLSearchParams(queryOf(fields, "")).toString();
    return { address, method, headers };
  }
  if (Object.values(fields).some((value) => value instanceof Blob))
    return { address, method, headers, body: formOf(fields) };
  return { address, method, headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(fields) };
}

async function errorOf(reply: Response): Promise<QuittanceError> {
  const body = (await reply.json().catch(() => null)) as { message?: string; data?: Fields } | null;
  return new QuittanceError(reply.status, body?.message ?? `The answer was ${reply.status}.`, body?.data);
}

async function call(options: ClientOptions, route: Route, input: Fields, { signal, requestId }: CallOptions) {
  const { address, ...request } = requestFor(route, input, options, requestId);
  const { timeoutMs = DEFAULT_TIMEOUT_MS, fetch: send = fetch } = options;
  const deadline = new AbortController();
  const late = new DOMException(`Quittance did not answer within ${timeoutMs} ms.`, "TimeoutError");
  const timer = setTimeout(() => deadline.abort(late), timeoutMs);
  try {
    const ending = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
    // A redirect would turn a write into a read, which then seems to have succeeded.
    const reply = await send(address, { ...request, signal: ending, redirect: "manual" });
    if (!reply.ok) throw await errorOf(reply);
    if (route.isDownload) return reply;
    const text = await reply.text();
    return text ? (JSON.parse(text) as unknown) : undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** A function for each route, nested by the steps of its name: `payments.list`. */
export function bindRoutes(routes: Record<string, Route>, options: ClientOptions): object {
  if (!/^https?:\/\/./.test(options.url)) throw new TypeError("url: must be such as https://pay.example.com");
  if (!options.key) throw new TypeError("key: is required");
  const client: Fields = {};
  for (const [name, route] of Object.entries(routes)) {
    const steps = name.split(".");
    const group = steps.slice(0, -1).reduce((parent, step) => (parent[step] ??= {}) as Fields, client);
    group[steps.at(-1) ?? name] = (input: Fields = {}, given: CallOptions = {}) => call(options, route, input, given);
  }
  return client;
}

/** Every row of a list, read a page at a time. */
export async function* allRows<Input extends { cursor?: string } | undefined, Row>(
  list: (input: Input) => Promise<{ data: Row[]; nextCursor: string | null }>,
  input: NoInfer<NonNullable<Input>>,
): AsyncGenerator<Row> {
  let { cursor } = input;
  do {
    const page = await list({ ...input, cursor });
    yield* page.data;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}
