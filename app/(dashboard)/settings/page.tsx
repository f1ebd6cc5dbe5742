import { CompanyPage } from "@/components/settings/company-page";

export default function Page() {
  return <CompanyPage />;
}
