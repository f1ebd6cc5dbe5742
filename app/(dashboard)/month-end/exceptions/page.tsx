import { AgeingPage } from "@/components/months/ageing-page";

export default function Page() {
  return <AgeingPage />;
}
