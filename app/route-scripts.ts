// Next names a route's scripts only in its reply about that route. Known ahead, they can be fetched beside that reply.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { runInNewContext } from "node:vm";
import type { RouteScripts } from "@/components/api/moves";

interface Manifests {
  __RSC_MANIFEST?: Record<string, { entryJSFiles: Record<string, string[]> }>;
}

const readBuilt = (file: string) =>
  readFile(
    path.join(/* turbopackIgnore: true */ process.env.QUITTANCE_PACKAGED ?? process.cwd(), ".next", file),
    "utf8",
  );

async function scriptsOf(page: string): Promise<string[]> {
  const found: Manifests = {};
  runInNewContext(await readBuilt(`server/app${page}_client-reference-manifest.js`), found);
  const entries = found.__RSC_MANIFEST?.[page]?.entryJSFiles ?? {};
  const ofShell = entries["[project]/app/(dashboard)/layout"] ?? [];
  const own = (entries[`[project]/app${page}`] ?? []).filter((file) => !ofShell.includes(file));
  return own.map((file) => `/_next/${file}`);
}

async function readRouteScripts(): Promise<RouteScripts> {
  const routes = JSON.parse(await readBuilt("app-path-routes-manifest.json")) as Record<string, string>;
  const pages = Object.entries(routes)
    .filter(([page]) => page.startsWith("/(dashboard)/"))
    // A fixed address, such as /sources/new, goes before the pattern that it also fits.
    .sort(([one], [other]) => Number(one.includes("[")) - Number(other.includes("[")));
  return Promise.all(
    pages.map(async ([page, route]) => [`^${route.replace(/\[\w+\]/g, "[^/]+")}$`, await scriptsOf(page)]),
  );
}

let known: Promise<RouteScripts> | undefined;

/** Empty where the build's files are not at hand. The first move to each route then takes a second trip. */
export const routeScripts = () => (known ??= readRouteScripts().catch(() => []));
