import { authenticate } from "@/lib/auth/authenticate";
import type { Context } from "@/lib/context";
import { Refusal } from "@/lib/refusal";
import type { Incoming } from "./incoming";
import { readBody } from "./read-body";

const MIB = 2 ** 20;
/** As much as is read before the caller is known. */
const SMALL_BODY_BYTES = MIB;
const MAX_JSON_BYTES = 16 * MIB;
const MAX_UPLOAD_BYTES = 256 * MIB;

export function hasSmallBody({ headers }: Incoming): boolean {
  return !headers["transfer-encoding"] && Number(headers["content-length"] ?? 0) <= SMALL_BODY_BYTES;
}

export async function readApiBody(ctx: Context, incoming: Incoming): Promise<Buffer> {
  const isUpload = incoming.headers["content-type"]?.startsWith("multipart/");
  const mayBeLarge = !hasSmallBody(incoming) && (await authenticate(ctx, incoming.headers));
  const maxBytes = mayBeLarge ? (isUpload ? MAX_UPLOAD_BYTES : MAX_JSON_BYTES) : SMALL_BODY_BYTES;
  const body = await readBody(incoming, maxBytes);
  if (body) return body;
  const condition = mayBeLarge ? "" : ", the most that is read without a valid key";
  throw new Refusal(413, `The request is larger than ${maxBytes / MIB} MiB${condition}.`);
}
