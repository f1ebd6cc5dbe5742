// The call that a configurable source makes for each request, to have it confirmed or to get what it is about.
import { z } from "zod";
import { bodyPath, condition, headerName, idPath, text } from "./fields";
import { FETCH_AUTHS, FETCH_USES } from "./words";

function isAddress(given: string): boolean {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  return url?.protocol === "https:" && !url.username && !url.password && !/[?#{]/.test(given);
}

const address = text(300).trim().refine(isAddress, "must be an address such as https://api.example.com");

export const fetching = z
  .strictObject({
    use: z.enum(FETCH_USES).describe("Whether the rules read the answer, or the request once the answer bears it out."),
    id: idPath.describe("Where the request has the id of what to fetch."),
    baseUrl: address,
    testBaseUrl: address.optional().describe("For a test source, if it differs."),
    path: text(300)
      .trim()
      .regex(/^\/[^{}#\s]*\{id\}[^{}#\s]*$/, "must begin with / and hold {id} once, as in /v2/payments/{id}"),
    auth: z.enum(FETCH_AUTHS).default("bearer").describe("How the source's API key is sent."),
    header: headerName.optional().describe("The header that carries the key, if `auth` is `header`."),
    confirms: z
      .array(z.strictObject({ path: bodyPath, answer: bodyPath.optional().describe("The same path, if absent.") }))
      .max(10)
      .default([])
      .describe("Fields of the request that the answer must have alike, or the request is rejected."),
    unknownWhen: condition
      .optional()
      .describe("What marks an answer as saying that there is no such id, besides a 404."),
    needs: bodyPath.optional().describe("A field that every real answer has. Without it the call is made again."),
  })
  .superRefine(({ use, confirms, auth, header }, check) => {
    const refuse = (field: string, message: string) => check.addIssue({ code: "custom", path: [field], message });
    if (use === "confirms" && confirms.length === 0) refuse("use", "needs at least one field to confirm");
    if (auth === "header" && !header) refuse("header", "is needed to send the key in it");
  });

export type Fetching = z.output<typeof fetching>;
