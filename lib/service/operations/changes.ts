import { z } from "zod";
import { readChangeMark } from "@/db/changes";
import { operation } from "./operation";

const mark = operation("read", {
  method: "GET",
  path: "/changes",
  summary: "Tell whether anything has changed",
  description: "Open pages ask this, and read their records again only when the mark differs from the last.",
  tags: ["Overview"],
  atOnce: true,
})
  .input(z.object({}))
  .output(z.object({ mark: z.string() }))
  .handler(async ({ context }) => ({ mark: await readChangeMark(context.ctx.db) }));

export const changeOperations = { changes: { mark } };
