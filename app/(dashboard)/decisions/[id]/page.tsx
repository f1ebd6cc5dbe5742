import { DecisionPage } from "@/components/decisions/decision-page";

export default function Page() {
  return <DecisionPage />;
}
