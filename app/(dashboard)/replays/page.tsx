import { ReplaysPage } from "@/components/replays/replays-page";

export default function Page() {
  return <ReplaysPage />;
}
