export { RunPage as default } from "@/components/reconciliation/run-page";
