// What the company told Quittance of its general ledger. The codes have four digits, which all three ledgers take.
import type { JournalAccount } from "@/db/formats/journal-words";
import type { Stage } from "./stage";

const ACCOUNTS: Record<JournalAccount, [code: string, name: string]> = {
  provider_balance: ["1361", "Clearing:Other providers"],
  bank: ["1360", "Clearing:Bank"],
  conversions: ["1369", "Clearing:Conversions"],
  reserves: ["1525", "Provider reserves"],
  financing: ["1705", "Provider loans"],
  connected_accounts: ["1701", "Owed to sellers"],
  platform_earnings: ["8510", "Platform earnings"],
  collections: ["8200", "Sales"],
  invoices_settled: ["1590", "Clearing:Invoices"],
  wallets: ["1710", "Customer prepayments"],
  revenue: ["8210", "Usage revenue"],
  fees: ["4970", "Payment fees"],
  opening_balances: ["9000", "Opening balances"],
  granted_credits: ["4600", "Goodwill credits"],
  adjustments: ["4900", "Adjustments"],
  write_offs: ["2400", "Bad debts"],
  exchange_gains: ["2660", "Exchange gains"],
  exchange_losses: ["2150", "Exchange losses"],
};

export async function setUpGeneralLedger({ world, admin, finance }: Stage): Promise<void> {
  await admin.company.update({ homeCurrency: "EUR" });
  await finance.journals.configure({
    ratesUrl: world.ratesUrl,
    fetchRates: true,
    datevAdviser: 29098,
    datevClient: 55003,
  });
  await finance.ledger.setCodes({
    codes: [
      ...Object.entries(ACCOUNTS).map(([account, [code, name]]) => ({
        account: account as JournalAccount,
        code,
        name,
      })),
      { account: "provider_balance", source: "stripe", code: "1362", name: "Clearing:Stripe" },
      { account: "provider_balance", source: "adyen", code: "1363", name: "Clearing:Adyen" },
      { account: "bank", currency: "PLN", code: "1364", name: "Clearing:Bank PLN" },
      { account: "bank", currency: "USD", code: "1365", name: "Clearing:Bank USD" },
      { account: "fees", source: "stripe", code: "4971", name: "Payment fees:Stripe" },
      { account: "collections", movement: "refund", code: "8700", name: "Refunds" },
    ],
  });
}
