import { WorkPage } from "@/components/settings/work-page";

export default function Page() {
  return <WorkPage />;
}
