// A move to another page asks for its route, its scripts and its data at once, and so takes one round trip.
import { preload } from "react-dom";
import { readHandover, type Handover } from "@/components/serving/handover";

/** Beyond the server's own limit. Then the page shows without its data, and asks for that itself. */
const WAIT_LIMIT_MS = 5000;

/** For each route, a pattern of its paths and the addresses of its own scripts. The first that fits counts. */
export type RouteScripts = [pattern: string, scripts: string[]][];

interface Move {
  pathname: string;
  answers: Promise<Handover["answers"]>;
  stop: AbortController;
}

let current: Move | undefined;
let routeScripts: RouteScripts = [];

export function learnScripts(scripts: RouteScripts): void {
  routeScripts = scripts;
}

/** Only drawing a page tells what it asks, so the server draws it, and the answers are taken from that. */
async function readAnswers(url: URL, { signal }: AbortController): Promise<Handover["answers"]> {
  const html = await (await fetch(url, { redirect: "manual", signal })).text();
  const head = html.slice(0, html.indexOf("</head>"));
  return readHandover(new DOMParser().parseFromString(head, "text/html")).answers;
}

export function endMove(): void {
  current?.stop.abort();
  current = undefined;
  document.documentElement.removeAttribute("data-moving");
}

export function beginMove(href: string): void {
  endMove();
  const url = new URL(href, window.location.href);
  if (url.origin !== window.location.origin || url.pathname === window.location.pathname) return;
  const [, scripts = []] = routeScripts.find(([pattern]) => new RegExp(pattern).test(url.pathname)) ?? [];
  for (const script of scripts) preload(script, { as: "script" });
  const stop = new AbortController();
  setTimeout(() => stop.abort(), WAIT_LIMIT_MS);
  current = { pathname: url.pathname, answers: readAnswers(url, stop).catch(() => ({})), stop };
  document.documentElement.setAttribute("data-moving", "");
}

export const answersOfMoveTo = (pathname: string) => (current?.pathname === pathname ? current.answers : undefined);

export const isMoving = (): boolean => current !== undefined;
