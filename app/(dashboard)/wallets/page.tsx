export { WalletsPage as default } from "@/components/wallets/wallets-page";
