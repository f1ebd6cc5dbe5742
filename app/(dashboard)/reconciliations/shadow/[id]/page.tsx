import { ComparisonPage } from "@/components/shadow/comparison-page";

export default function Page() {
  return <ComparisonPage />;
}
