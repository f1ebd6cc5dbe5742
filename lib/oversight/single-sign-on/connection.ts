import { z } from "zod";
import { ISSUER_KINDS, ssoConnection } from "@/db/schema/sign-in";
import { oneLine } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { unseal } from "@/lib/kernel/sealing";

export const CALLBACK_PATH = "/api/auth/sso/callback";

export const redirectUriOf = ({ settings }: Context): string => settings.publicUrl + CALLBACK_PATH;

const GOOGLE = "https://accounts.google.com";
const ENTRA = "https://login.microsoftonline.com";
/** The tenant that holds everybody's personal Microsoft account. */
const PERSONAL_ACCOUNTS = "9188040d-6c67-4c5b-b112-36a304b66dad";
const LABELS = { google: "Google", entra: "Microsoft", other: "single sign-on" };

export const connectionInput = z.object({
  kind: z.enum(ISSUER_KINDS).describe("Google Workspace, Microsoft Entra, or any other OpenID Connect issuer."),
  issuer: z.string().trim().max(500).optional().describe("Needed for `other`. Google's and Entra's are known."),
  tenant: z
    .string()
    .trim()
    .toLowerCase()
    .max(253)
    .optional()
    .describe("For `google` the Workspace's domain, and for `entra` the directory's ID."),
  clientId: z.string().trim().min(1).max(500),
  clientSecret: z.string().trim().min(1).max(2000).optional().describe("Absent keeps the one that is stored."),
  label: oneLine.optional().describe('Completes the button "Sign in with …".'),
  groupsClaim: z.string().trim().min(1).max(200).default("groups").describe("The claim that lists a person's groups."),
  extraScopes: z
    .string()
    .trim()
    .regex(/^[ !#-[\]-~]{0,500}$/, "must be names of scopes, with spaces between them")
    .default("")
    .describe("Asked for beside `openid email profile`."),
});

export type ConnectionInput = z.infer<typeof connectionInput>;

export type Connection = Omit<typeof ssoConnection.$inferSelect, "id" | "sealedSecret" | "connectedAt"> & {
  clientSecret: string;
};

export async function readConnection(ctx: Context): Promise<(Connection & { connectedAt: Date }) | undefined> {
  const [stored] = await ctx.db.select().from(ssoConnection);
  if (!stored) return undefined;
  const { id, sealedSecret, ...connection } = stored;
  return { ...connection, clientSecret: unseal(ctx, sealedSecret) };
}

/** Google's and Microsoft's issuers serve the whole world, so a connection to one must say whose accounts count. */
function whoseAccounts({ kind, issuer, tenant = "" }: ConnectionInput): Pick<Connection, "issuer" | "tenant"> {
  if (kind === "google") {
    if (!z.regexes.domain.test(tenant))
      throw new Refusal(400, "tenant: must be your Workspace's domain, such as example.com");
    return { issuer: issuer || GOOGLE, tenant };
  }
  if (kind === "entra") {
    if (!z.guid().safeParse(tenant).success || tenant === PERSONAL_ACCOUNTS)
      throw new Refusal(400, "tenant: must be the ID of your own directory, which is a GUID");
    return { issuer: issuer || `${ENTRA}/${tenant}/v2.0`, tenant };
  }
  if (!issuer || !URL.canParse(issuer))
    throw new Refusal(400, "issuer: must be a whole address that starts with https://");
  if ([GOOGLE, ENTRA].includes(new URL(issuer).origin))
    throw new Refusal(400, "kind: must be Google Workspace or Microsoft Entra for this issuer");
  return { issuer, tenant: null };
}

/** The stored secret is reused only for the issuer and client that it belongs to, or anyone's server could ask for it. */
export function connectionOf(input: ConnectionInput, stored: Connection | undefined): Connection {
  const { kind, clientId, groupsClaim, extraScopes, label = LABELS[kind] } = input;
  const { issuer, tenant } = whoseAccounts(input);
  const isSameClient = stored?.issuer === issuer && stored.clientId === clientId;
  const clientSecret = input.clientSecret ?? (isSameClient ? stored.clientSecret : undefined);
  if (!clientSecret) throw new Refusal(400, "clientSecret: is required for a new issuer or client");
  return { kind, label, issuer, tenant, clientId, clientSecret, groupsClaim, extraScopes };
}
