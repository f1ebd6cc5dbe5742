import { WalletPage } from "@/components/wallets/wallet-page";

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <WalletPage id={(await params).id} />;
}
