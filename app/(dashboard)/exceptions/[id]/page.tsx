import { ExceptionPage } from "@/components/exceptions/exception-page";

export default function Page() {
  return <ExceptionPage />;
}
