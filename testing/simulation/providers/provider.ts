import type { Fields } from "../client";
import type { Event } from "../model/truth";
import type { World } from "../world";

export const SECRET = "the-simulated-providers-secret";

export interface Notification {
  headers: Record<string, string>;
  body: string;
}

export interface Provider {
  /** Its id for a payment, where that cannot be the payment's name. `nameIn` must undo it. */
  idOf?(name: string): string;
  /** What `POST /sources` needs beside the slug, the mode and the secret. */
  source(world: World): Fields;
  /** `amount` is written as the provider would, unless it is text. */
  notify(world: World, event: Event, id: string, amount: number | string): Notification;
  /** Its API, if it has one. Gives undefined for a record that does not exist. */
  answer?(world: World, url: URL): unknown;
}
