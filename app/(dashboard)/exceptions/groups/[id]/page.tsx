import { GroupPage } from "@/components/exceptions/group-page";

export default function Page() {
  return <GroupPage />;
}
