import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, keyText, money } from "../columns";
import { users } from "./people";
import { sources } from "./sources";

export const exceptions = pgTable(
  "exceptions",
  {
    id: uuid().primaryKey(),
    key: keyText().notNull().unique(),
    kind: text().notNull(),
    cause: text().notNull(),
    status: text({ enum: ["open", "closed"] }).notNull(),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    sourceId: integer().references(() => sources.id),
    notificationId: uuid(),
    paymentId: uuid(),
    walletId: uuid(),
    amount: money(),
    currency: text(),
    raisedAt: instant().notNull(),
    closedAt: instant(),
    closedBecause: text(),
  },
  (table) => [index("exceptions_by_status").on(table.status, table.id)],
);
