export { OverviewPage as default } from "@/components/reconciliation/overview-page";
