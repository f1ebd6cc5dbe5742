import { ExceptionsPage } from "@/components/exceptions/exceptions-page";

export default function Page() {
  return <ExceptionsPage />;
}
