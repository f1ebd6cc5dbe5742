import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { routeScripts } from "../route-scripts";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  return <Shell scripts={await routeScripts()}>{children}</Shell>;
}
