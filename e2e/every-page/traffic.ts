import { traverseContractProcedures } from "@orpc/server";
import type { Page, Request, Route } from "@playwright/test";
import { router } from "@/lib/service/operations/router";

export const REFUSAL = "is refused this time";

const methods = new Map<string, string>();
traverseContractProcedures({ router, path: [] }, ({ contract, path }) => {
  methods.set(path.join("."), contract["~orpc"].route.method);
});

export const operationOf = (request: Request) =>
  new URL(request.url()).pathname.replace(/^\/api\/(rpc\/)?/, "").replaceAll("/", ".");

export const inputOf = (request: Request) =>
  request.headers()["content-type"] === "application/json" ? (request.postDataJSON().json ?? {}) : {};

function isWrite(request: Request) {
  const name = operationOf(request);
  const isPreview = /\.(preview\w*|impact)$/.test(name) || inputOf(request).preview === true;
  return request.method() !== "GET" && methods.get(name) !== "GET" && !isPreview;
}

export type Traffic = Awaited<ReturnType<typeof watchTraffic>>;

/** Reads and previews reach the server. Writes are noted and refused, so that every page stays as it was found. */
export async function watchTraffic(page: Page) {
  const pending = new Set<Request>();
  const traffic = {
    writes: [] as Request[],
    reached: new Set<string>(),
    /** The field that refusals name. */
    field: undefined as string | undefined,
    /** The browser does not show what is sent with a file, so a form says when that is only a preview. */
    isPreviewing: false,
    /** Answers writes in place of the refusal. */
    answer: undefined as ((route: Route) => Promise<void>) | undefined,
    /** Waits until the page has drawn, and asks for nothing more. */
    async settle() {
      for (let quietFrames = 0; quietFrames < 2; quietFrames = pending.size > 0 ? 0 : quietFrames + 1)
        await page.evaluate(() => new Promise((drawn) => setTimeout(() => requestAnimationFrame(drawn), 10)));
    },
  };
  page.on("request", (request) => request.url().includes("/api/") && pending.add(request));
  page.on("requestfinished", (request) => pending.delete(request));
  page.on("requestfailed", (request) => pending.delete(request));
  page.on("domcontentloaded", () => pending.clear());
  await page.route("**/api/**", async (route) => {
    const hasFile = route.request().headers()["content-type"]?.startsWith("multipart/");
    if (!isWrite(route.request()) || (hasFile && traffic.isPreviewing)) return route.continue();
    traffic.writes.push(route.request());
    traffic.reached.add(operationOf(route.request()));
    if (traffic.answer) return traffic.answer(route);
    const message = traffic.field ? `${traffic.field}: ${REFUSAL}` : `This ${REFUSAL}.`;
    const json = { defined: false, code: "CONFLICT", status: 409, message };
    await route.fulfill({ status: 409, json: { json, message } });
  });
  return traffic;
}
