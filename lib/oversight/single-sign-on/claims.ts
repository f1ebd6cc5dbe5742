import { z } from "zod";
import { email, oneLine } from "@/lib/kernel/api/fields";
import type { Connection } from "./connection";
import { IssuerFailed } from "./issuer";
import { SsoRefusal } from "./refusals";

/** Somebody whom the issuer vouches for. */
export interface Visitor {
  issuer: string;
  subject: string;
  name?: string;
  email?: string;
  /** Whether a newcomer may be given this address. It never decides who somebody is. */
  isEmailTrusted: boolean;
  /** Undefined where the issuer says that there are more than it can list. */
  groups?: string[];
}

const subjectText = z.string().regex(/^[^\0]{1,255}$/);
const groupList = z.union([z.array(z.string()), z.string().transform((one) => [one])]).default([]);

export function visitorOf(connection: Connection, claims: Record<string, unknown>): Visitor {
  const { kind, issuer, tenant, groupsClaim } = connection;
  const isEntra = kind === "entra";
  if (kind !== "other" && claims[isEntra ? "tid" : "hd"] !== tenant) throw new SsoRefusal("other_tenant");
  // Entra's `sub` changes with the client; `oid` is the person's for good.
  const subject = subjectText.safeParse(isEntra ? claims.oid : claims.sub).data;
  if (!subject) throw new IssuerFailed("The ID token names nobody.");
  const isListedElsewhere =
    Object.hasOwn(Object(claims._claim_names) as object, groupsClaim) ||
    (groupsClaim === "groups" && "hasgroups" in claims);
  const groups = groupList.safeParse(claims[groupsClaim] ?? undefined);
  if (!groups.success) throw new IssuerFailed(`The claim ${groupsClaim} is not a list of names.`);
  return {
    issuer,
    subject,
    name: oneLine.safeParse(claims.name).data,
    email: email.safeParse(claims.email ?? (isEntra ? claims.preferred_username : undefined)).data,
    // Entra has no such claim. Its tenant is the company's own.
    isEmailTrusted: isEntra || claims.email_verified === true || claims.email_verified === "true",
    groups: isListedElsewhere ? undefined : groups.data,
  };
}
