/** The sign-in page is given only the name, so that no link can put words of its own on it. */
export const SSO_REFUSALS = {
  expired: "That sign-in has expired, was used already, or was begun in another browser. Start again.",
  declined: "The sign-in was cancelled or refused at your company's sign-in page.",
  issuer_failed:
    "Your company's sign-in service could not be reached, or its answer was not accepted. An admin can test the connection under Settings → Sign-in.",
  other_tenant: "That account belongs to another organisation. Use your work account.",
  not_invited:
    "That account has no access here. If you have an invitation, open its link. If you have a password, sign in with it and link the account under Settings → Your account.",
  unverified_email: "That account has no verified email address. Ask an admin for an invitation.",
  email_taken:
    "Somebody here has that account's email address, and an address alone proves nothing. If it is you, sign in as before and link the account under Settings → Your account, or ask an admin for a new link.",
  no_group: "You are no longer in a group that has access here.",
  too_many_groups:
    "You are in too many groups for your sign-in service to name them. An admin can have it send only the groups of this application.",
  linked_elsewhere: "That account is linked to another person here.",
  linked_already: "You have linked another account already. An admin can reset your sign-in.",
  link_expired: "The invitation has been used or has expired. Ask an admin for a new link.",
} as const;

export type SsoRefusalName = keyof typeof SSO_REFUSALS;

export class SsoRefusal extends Error {
  constructor(readonly reason: SsoRefusalName) {
    super(SSO_REFUSALS[reason]);
  }
}
