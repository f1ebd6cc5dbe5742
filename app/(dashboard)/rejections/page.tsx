import { RejectionsPage } from "@/components/rejections/rejections-page";

export default function Page() {
  return <RejectionsPage />;
}
