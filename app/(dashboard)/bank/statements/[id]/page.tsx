import { StatementPage } from "@/components/bank-statements/statement-page";

export default function Page() {
  return <StatementPage />;
}
