export type Api = ReturnType<typeof apiClient>;

/** Calls /api/v1 with a key. `call` gives the raw reply; the others give its JSON, and throw unless it is a success. */
export function apiClient(url: string, key: string) {
  function call(method: string, path: string, body?: unknown, headers = {}) {
    const isJson = body !== undefined && !(body instanceof FormData);
    return fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${key}`, ...(isJson && { "content-type": "application/json" }), ...headers },
      body: isJson ? JSON.stringify(body) : (body as FormData),
    });
  }
  const json =
    (method: string) =>
    async (path: string, body?: unknown, headers = {}) => {
      const reply = await call(method, path, body, headers);
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${path} answered ${reply.status}: ${text}`);
      return JSON.parse(text || "null");
    };
  return { call, get: json("GET"), post: json("POST"), put: json("PUT"), patch: json("PATCH"), delete: json("DELETE") };
}
