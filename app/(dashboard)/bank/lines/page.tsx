import { LinesPage } from "@/components/bank-lines/lines-page";

export default function Page() {
  return <LinesPage />;
}
