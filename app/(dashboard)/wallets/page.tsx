import { WalletsPage } from "@/components/wallets/wallets-page";

export default function Page() {
  return <WalletsPage />;
}
