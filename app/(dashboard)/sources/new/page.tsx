import { NewSourcePage } from "@/components/sources/new-source-page";

export default function Page() {
  return <NewSourcePage />;
}
