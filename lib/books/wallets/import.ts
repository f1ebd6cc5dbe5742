import { z } from "zod";
import { toMicros } from "@/db/micros";
import type { Transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { draftCharge, storeCharges } from "./charges";
import { aboutWallet, createWallets } from "./create";
import { importedWallet, type ImportedWallet } from "./inputs";
import { addEntry } from "./locked/locked-wallet";
import { changeWallets } from "./save";

/** One line for each kind, currency and direction, since an import may hold thousands of transfers. */
function summed(transfers: TransferDraft[]): TransferDraft[] {
  const totals = new Map<string, TransferDraft>();
  for (const transfer of transfers) {
    const name = [transfer.kind, transfer.mode, transfer.currency, transfer.amount < 0n].join();
    totals.set(name, { ...transfer, amount: transfer.amount + (totals.get(name)?.amount ?? 0n) });
  }
  return [...totals.values()];
}

/** Imports all the wallets or none. Gives what that does to the ledger. */
export async function importWallets(tx: Transaction, userId: string, inputs: ImportedWallet[], reason: string) {
  const ids = (await createWallets(tx, { userId }, inputs, { imported: true })).map(({ id }) => id);
  const effects = await changeWallets(tx, ids, async (allLocked) => {
    const charges = inputs.flatMap(({ reference, openingBalance, recurringCharges = [] }, index) => {
      const locked = found(allLocked.get(ids[index] ?? ""), "wallet");
      const amount = toMicros(openingBalance);
      const key = `opening_balance:${locked.wallet.id}`;
      if (amount !== 0n) addEntry(locked, { kind: "opening_balance", amount, reason, userId }, { key });
      try {
        return recurringCharges.map((charge) => draftCharge(locked, charge));
      } catch (error) {
        throw aboutWallet(reference, error);
      }
    });
    await storeCharges(tx, charges);
    return allLocked.get(ids[0] ?? "")?.effects;
  });
  return summed(effects?.transfers ?? []).map(showPosting);
}

export const importProposal = proposalKind({
  name: "wallet_import",
  schema: z.array(importedWallet),
  describe(_, inputs) {
    const live = inputs.filter(({ mode }) => mode === "live").length;
    const counts = [live > 0 && `${live} live`, live < inputs.length && `${inputs.length - live} test`];
    const wallets = `${counts.filter(Boolean).join(" and ")} ${inputs.length === 1 ? "wallet" : "wallets"}`;
    const charges = inputs.flatMap(({ recurringCharges = [] }) => recurringCharges).length;
    const methods = inputs.filter(({ topUp }) => topUp).length;
    const summary = `Import ${wallets} with opening balances (recurring charges: ${charges}; payment methods: ${methods})`;
    return { summary, links: ["/wallets"], subjects: [] };
  },
  carryOut: (tx, inputs, { userId, reason }) => importWallets(tx, userId, inputs, reason),
});
