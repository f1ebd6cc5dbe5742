// What the server drew a page from. The browser must draw its first frame from the same.
import { StandardRPCJsonSerializer, type StandardRPCJsonSerializedMetaItem } from "@orpc/client/standard";

export const HANDOVER_ID = "handover";

export type Answer = { at: number } & (
  { data: unknown } | { refusal: { code: string; status: number; message: string; data: unknown } }
);

export interface Handover {
  /** By the hash of each query's key. */
  answers: Record<string, Answer>;
  /** See `asServed`. */
  texts: Record<string, string>;
}

const serializer = new StandardRPCJsonSerializer();

/** JSON that keeps dates, and that no text in it can end the script element around. */
export function writeHandover(handover: Handover): string {
  const [json, meta] = serializer.serialize(handover);
  return JSON.stringify({ json, meta }).replaceAll("<", "\\u003c");
}

export function readHandover(page: Document): Handover {
  const text = page.querySelector(`script#${HANDOVER_ID}`)?.textContent;
  if (!text) return { answers: {}, texts: {} };
  const { json, meta } = JSON.parse(text) as { json: unknown; meta: StandardRPCJsonSerializedMetaItem[] };
  return serializer.deserialize(json, meta) as Handover;
}
