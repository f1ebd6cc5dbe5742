import { RulesPage } from "@/components/bank-lines/rules-page";

export default function Page() {
  return <RulesPage />;
}
