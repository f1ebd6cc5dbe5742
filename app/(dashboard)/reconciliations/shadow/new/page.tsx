import { NewComparisonPage } from "@/components/shadow/new-comparison-page";

export default function Page() {
  return <NewComparisonPage />;
}
