import { StatementsPage } from "@/components/bank-statements/statements-page";

export default function Page() {
  return <StatementsPage />;
}
