import { MonthPage } from "@/components/months/month-page";

export default function Page() {
  return <MonthPage />;
}
