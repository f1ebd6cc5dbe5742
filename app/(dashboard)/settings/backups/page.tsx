import { BackupsPage } from "@/components/settings/backups-page";

export default function Page() {
  return <BackupsPage />;
}
