export { GapPage as default } from "@/components/reconciliation/gap-page";
