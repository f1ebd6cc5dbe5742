// Which addresses Quittance may call. Every URL or host that a user can enter passes through here.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import type { Mode } from "@/db/columns";
import { Refusal } from "@/lib/kernel/refusal";
import type { Settings } from "@/lib/kernel/settings";

export interface Guarded {
  settings: Pick<Settings, "privateHosts">;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
/** Names that by definition never lead to a public address. */
const PRIVATE_NAME = /(^|\.)(localhost|local|internal|home\.arpa)$/;

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.process(text);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6));
}

/** One spelling for each host: no brackets, final dot, capitals or IPv4 wrapped in IPv6. */
function canonicalHost(host: string): string {
  const bare = host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  return isIP(bare) ? ipaddr.process(bare).toString() : bare;
}

export const isListed = ({ settings }: Guarded, host: string): boolean =>
  settings.privateHosts.some((listed) => canonicalHost(listed) === canonicalHost(host));

export const notPublic = (host: string): Refusal =>
  new Refusal(422, `${host} is not a public address. To allow it, add ${host} to QUITTANCE_PRIVATE_HOSTS.`);

/** Judges a host by its spelling alone. What a name leads to is judged when connecting. */
export function checkHost(ctx: Guarded, host: string): void {
  const name = canonicalHost(host);
  if (isListed(ctx, name)) return;
  if (isIP(name) ? !isPublicAddress(name) : PRIVATE_NAME.test(name)) throw notPublic(name);
}

/** Judges a URL when a person enters it. It makes no network call, so it may run inside a transaction. */
export function checkUrl(ctx: Guarded, text: string, mode: Mode): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    throw new Refusal(422, "The URL must be a whole address that starts with https://.");
  if (url.username || url.password) throw new Refusal(422, "The URL must not hold a user name or password.");
  checkHost(ctx, url.hostname);
  if (url.protocol === "http:" && mode === "live" && !isListed(ctx, url.hostname))
    throw new Refusal(422, "A live URL must use https, unless its host is in QUITTANCE_PRIVATE_HOSTS.");
  return url;
}
