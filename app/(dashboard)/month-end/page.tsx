import { MonthsPage } from "@/components/months/months-page";

export default function Page() {
  return <MonthsPage />;
}
