import { apiClient as restClient } from "@/testing/api-client";

export type Api = ReturnType<typeof apiClient>;

/** Calls /api/v1 with a key. `call` gives any reply; the others give its JSON, and throw unless it is a success. */
export function apiClient(url: string, key: string) {
  const { api, call, list } = restClient(url, key);
  const by = (method: string) => (path: string, body?: unknown, headers?: object) => api(method, path, body, headers);
  return { call, list, get: by("GET"), post: by("POST"), put: by("PUT"), patch: by("PATCH"), delete: by("DELETE") };
}
