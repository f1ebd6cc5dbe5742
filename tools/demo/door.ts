// The demo's way in. Only `quittance demo` mounts it, and it uses the ordinary sign-in with a password of its own.
import type { RequestListener, ServerResponse } from "node:http";
import type { Context } from "@/lib/kernel/context";
import { errorMessage } from "@/lib/kernel/log";
import { signIn } from "@/lib/oversight/auth/sign-in";
import { emailOf, PEOPLE, type Person } from "./set-up";

export const DOOR_PATH = "/demo";

const DUTIES: Record<Person, string> = {
  admin: "Can do everything",
  finance: "Reconciles, approves and closes the month",
  support: "Triages and replays",
};

const isPerson = (role: string): role is Person => Object.hasOwn(PEOPLE, role);

const choice = (role: Person) =>
  `<a href="${DOOR_PATH}?as=${role}"><b>Sign in as ${PEOPLE[role]}</b><span>${DUTIES[role]}</span></a>`;

const CHOOSER = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quittance demo</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  main { max-width: 24rem; margin: 18vh auto 0; padding: 0 1rem }
  a { display: grid; margin: 0.5rem 0; padding: 0.75rem 1rem; border: 1px solid #8886; border-radius: 8px; color: inherit; text-decoration: none }
  a:hover { background: #8882 }
  p, span { opacity: 0.75 }
</style>
<main>
  <h1>Quittance demo</h1>
  <p>The providers are simulated, and everything is removed when the demo stops.</p>
  ${Object.keys(PEOPLE).filter(isPerson).map(choice).join("")}
</main>
</html>`;

function reply(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store" }).end(body);
}

export function withDoor(ctx: Context, password: string, product: RequestListener): RequestListener {
  const { publicUrl, host: address, port } = ctx.settings;
  return (request, response) => {
    const [path, query] = (request.url ?? "").split("?");
    if (path === "/sign-in") return reply(response, 200, "text/html", CHOOSER);
    if (path !== DOOR_PATH) return product(request, response);

    // A site elsewhere can point its own name at this address, and must not get a session by that.
    if (![address, "localhost"].some((name) => request.headers.host === `${name}:${port}`))
      return reply(response, 403, "text/plain", `Open the demo at ${publicUrl}${DOOR_PATH}`);
    const role = new URLSearchParams(query).get("as") ?? "admin";
    if (!isPerson(role)) return reply(response, 404, "text/html", CHOOSER);
    signIn(ctx, { address, cookie: "" }, emailOf(role), password).then(
      ({ headers }) => response.writeHead(303, { location: "/", "set-cookie": headers?.getSetCookie() }).end(),
      (error: unknown) =>
        reply(response, 409, "text/plain", `${errorMessage(error)} If this person was changed, start the demo again.`),
    );
  };
}
