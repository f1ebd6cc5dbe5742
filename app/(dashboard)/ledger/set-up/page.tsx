import { SetUpPage } from "@/components/general-ledger/set-up-page";

export default function Page() {
  return <SetUpPage />;
}
