// What a call takes and gives, worked out from the type that openapi-typescript makes of an operation.
import type { CallOptions } from "./calls.js";

type Given<Part> = [NonNullable<Part>] extends [never] ? unknown : NonNullable<Part>;
type At<Whole, Name extends string> = Name extends keyof Whole ? Given<Whole[Name]> : unknown;

type BodyOf<Content> = Content extends { "multipart/form-data": infer Form }
  ? Form
  : Content extends { "application/json": infer Json }
    ? Json
    : unknown;

type KeyOf<Header> = Header extends { "Idempotency-Key": string } ? { idempotencyKey: string } : unknown;

/** The fields of the path, the query and the body, as one object. */
export type InputOf<Operation> = At<At<Operation, "parameters">, "path"> &
  At<At<Operation, "parameters">, "query"> &
  KeyOf<At<At<Operation, "parameters">, "header">> &
  BodyOf<At<At<Operation, "requestBody">, "content">> &
  object;

type JsonOf<Reply> = Reply extends { content: { "application/json": infer Json } } ? Json : undefined;

export type OutputOf<Operation> = Operation extends { responses: infer Replies }
  ? JsonOf<Replies[Exclude<keyof Replies, "default">]>
  : never;

export type Call<Operation, Output = OutputOf<Operation>> =
  Record<never, never> extends InputOf<Operation>
    ? (input?: InputOf<Operation>, options?: CallOptions) => Promise<Output>
    : (input: InputOf<Operation>, options?: CallOptions) => Promise<Output>;
