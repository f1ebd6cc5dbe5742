export { NewRunPage as default } from "@/components/reconciliation/new-run-page";
