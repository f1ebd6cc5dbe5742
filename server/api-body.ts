import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import type { Incoming } from "./incoming";
import { BodyBudget, readBody } from "./read-body";

const MIB = 2 ** 20;
/** The most of a body that is read before the caller is known. */
const SMALL_BODY_BYTES = MIB;
const MAX_JSON_BYTES = 16 * MIB;
/** Values are counted as well as bytes, since an empty object takes thirty times its bytes once it is parsed. */
const MAX_JSON_VALUES = 500_000;
/**
 * An upload is held in memory several times over. A statement, which may be larger, is streamed and never comes here.
 */
const MAX_UPLOAD_BYTES = 32 * MIB;
/** Apart from the strangers' budget, so that no flood of theirs cuts an upload off. */
const KNOWN_CALLERS = new BodyBudget(4 * MAX_UPLOAD_BYTES);

/** Counts the marks that a value follows. One inside a text counts too, which errs on the safe side. */
function hasTooManyValues(json: Buffer): boolean {
  let count = 0;
  for (const mark of ",[{")
    for (let at = json.indexOf(mark); at >= 0; at = json.indexOf(mark, at + 1))
      if (++count > MAX_JSON_VALUES) return true;
  return false;
}

export function hasSmallBody({ headers }: Incoming, maxBytes = SMALL_BODY_BYTES): boolean {
  return !headers["transfer-encoding"] && Number(headers["content-length"] ?? 0) <= maxBytes;
}

export async function readApiBody(ctx: Context, incoming: Incoming): Promise<Buffer> {
  const isUpload = incoming.headers["content-type"]?.startsWith("multipart/");
  const mayBeLarge = !hasSmallBody(incoming) && (await authenticate(ctx, incoming.headers));
  const maxBytes = mayBeLarge ? (isUpload ? MAX_UPLOAD_BYTES : MAX_JSON_BYTES) : SMALL_BODY_BYTES;
  const body = await readBody(incoming, maxBytes, mayBeLarge ? KNOWN_CALLERS : undefined);
  if (body && mayBeLarge && !isUpload && hasTooManyValues(body))
    throw new Refusal(413, `The request holds more than ${MAX_JSON_VALUES} values. Split it.`);
  if (body) return body;
  const condition = mayBeLarge ? "" : ", the most that is read without a valid key";
  throw new Refusal(413, `The request is larger than ${maxBytes / MIB} MiB${condition}.`);
}
