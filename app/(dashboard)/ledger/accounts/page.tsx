import { AccountsPage } from "@/components/ledger/accounts-page";

export default function Page() {
  return <AccountsPage />;
}
