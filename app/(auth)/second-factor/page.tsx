import { FactorPage } from "@/components/auth/factor-page";

export default function Page() {
  return <FactorPage isRequired />;
}
