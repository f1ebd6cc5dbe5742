// What a provider gives for sample traffic, the demo and the benchmarks.
import type { SimulatedNotification } from "./notification";
import type { OfficialRecords } from "./official";
import type { Ending, Plot, Trouble } from "./plot";

/** A provider's way of telling a plot. */
export interface Teller {
  currencies: [string, ...string[]];
  endings: readonly Ending[];
  troubles?: readonly Trouble[];
  /** A properly signed payment in a currency that does not exist. `id` is 24 hexadecimal digits. */
  mangled(id: string, live: boolean): SimulatedNotification;
  /** `fee` is what its notifications state, in hundredths. */
  tell(plot: Plot): {
    externalId: string;
    fee: number;
    notifications: SimulatedNotification[];
    records: () => OfficialRecords;
  };
}

export interface Traffic {
  payments: number;
  notifications: SimulatedNotification[];
}

export type Samples<Settings> = {
  /** For a provider whose secrets are not 64 hexadecimal digits. */
  newSecret?(): string;
} & ({ teller: Teller } | { traffic(now: Date, settings: Settings): Traffic });
