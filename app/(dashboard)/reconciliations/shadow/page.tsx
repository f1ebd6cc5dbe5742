import { ComparisonsPage } from "@/components/shadow/comparisons-page";

export default function Page() {
  return <ComparisonsPage />;
}
