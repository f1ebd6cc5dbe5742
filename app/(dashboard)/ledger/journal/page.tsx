import { JournalPage } from "@/components/ledger/journal-page";

export default function Page() {
  return <JournalPage />;
}
