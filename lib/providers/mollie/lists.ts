// Mollie's lists have no filter by date. They come newest first, and are read back as far as is needed.
import type { Fields } from "../toolkit/fields";
import { itemsOf, pagesOf, type Client } from "./client";
import { timeOf } from "./read";

export async function* pagesSince(client: Client, path: string, sinceMs: number): AsyncGenerator<Fields[]> {
  for await (const { fields } of pagesOf(client, path)) {
    const items = itemsOf(fields);
    const recent = items.filter((item) => (timeOf(item, "createdAt") ?? Infinity) >= sinceMs);
    yield recent;
    if (items.length > 0 && recent.at(-1) !== items.at(-1)) return;
  }
}

export async function listSince(client: Client, path: string, sinceMs: number): Promise<Fields[]> {
  const pages = [];
  for await (const page of pagesSince(client, path, sinceMs)) pages.push(page);
  return pages.flat();
}
