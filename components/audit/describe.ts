const PAGES: Record<string, string> = {
  sources: "/sources",
  notifications: "/inbox",
  payments: "/payments",
  exceptions: "/exceptions",
  approvals: "/approvals",
  replays: "/replays",
  invoices: "/invoices",
  endpoints: "/endpoints",
  messages: "/messages",
  wallets: "/wallets",
  reconciliations: "/reconciliations",
  gaps: "/gaps",
  months: "/month-end",
};

/** "people.changePassword" becomes "People: change password". */
export function describeAction(action: string) {
  const words = action.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(".", ": ");
  return words.charAt(0).toUpperCase() + words.slice(1).replaceAll(".", " ");
}

/** The page of the record that an entry is about, if it has one. */
export function pageOfSubject({
  action,
  subject,
  details,
}: {
  action: string;
  subject: string | null;
  details: string | null;
}) {
  const page = details?.includes(`"proposalId":"${subject}"`) ? PAGES.approvals : PAGES[action.split(".")[0] ?? ""];
  return page && subject ? `${page}/${encodeURIComponent(subject)}` : undefined;
}
