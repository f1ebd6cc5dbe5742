import { checkForDoubles } from "@/lib/books/booking/cases/double-payments";
import { openExceptions } from "./exceptions";

/** The open exceptions, once double payments have been looked for, as "kind amount". */
export async function openWork(app, query = {}) {
  while (await checkForDoubles(app.ctx));
  return (await openExceptions(app, query)).map(({ kind, amount }) => `${kind} ${amount}`).sort();
}

/** The types of the messages about refunds, disputes, warnings and double payments, oldest first. */
export const caseNews = async (endpoint) =>
  (await endpoint.messages()).map(({ type }) => type).filter((type) => !/^(payment|invoice|wallet)\./.test(type));
