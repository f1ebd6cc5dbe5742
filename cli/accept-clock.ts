import { SECOND_MS } from "@/lib/kernel/durations";
import { acceptClock } from "@/lib/oversight/clock/accept";
import { withExistingInstallation } from "./installation";
import { report, type OutputOptions } from "./output";

export async function accept(options: OutputOptions): Promise<void> {
  const movedSeconds = Math.round((await withExistingInstallation(acceptClock)) / SECOND_MS);
  const moved = `The time has moved ${movedSeconds > 0 ? "ahead" : "back"} by ${Math.abs(movedSeconds)} seconds.`;
  report(options, { movedSeconds }, movedSeconds === 0 ? "Quittance goes by the database's clock already." : moved);
}
