import { ReplayPage } from "@/components/replays/replay-page";

export default function Page() {
  return <ReplayPage />;
}
