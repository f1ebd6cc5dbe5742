import { NotFoundPage } from "@/components/shell/not-found-page";

export default function Page() {
  return <NotFoundPage />;
}
