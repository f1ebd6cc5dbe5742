export { GapsPage as default } from "@/components/reconciliation/gaps-page";
