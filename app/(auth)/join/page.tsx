import { JoinPage } from "@/components/auth/join-page";

export default function Page() {
  return <JoinPage />;
}
