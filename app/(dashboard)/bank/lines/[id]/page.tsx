import { LinePage } from "@/components/bank-lines/line-page";

export default function Page() {
  return <LinePage />;
}
