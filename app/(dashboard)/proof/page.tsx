import { ProofPage } from "@/components/proof/proof-page";

export default function Page() {
  return <ProofPage />;
}
