import { RatesPage } from "@/components/general-ledger/rates-page";

export default function Page() {
  return <RatesPage />;
}
