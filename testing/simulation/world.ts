// One history as it is played: its truth, its accounts, and its people with what each has seen.
import { connect, type Client, type Exchange } from "./client";
import type { Installation } from "./installation";
import { Accounts } from "./model/accounts";
import { eventsOf, type Event, type Payment, type Truth } from "./model/truth";
import { mapped } from "./providers/mapped";
import { mollie } from "./providers/mollie";
import { paymentic } from "./providers/paymentic";
import { paypal } from "./providers/paypal";
import { payu } from "./providers/payu";
import type { Provider } from "./providers/provider";
import { przelewy24 } from "./providers/przelewy24";
import { stripe } from "./providers/stripe";
import type { Message, Posting } from "./replies";

const PROVIDERS: Record<Truth["provider"], Provider> = { mapped, mollie, paymentic, paypal, payu, przelewy24, stripe };

export type Who = "first" | "second";

export interface Proposal {
  id: string;
  by: Who | "admin";
  /** The action that made it. */
  action: string;
  /** Writes it into the model's accounts. */
  onApproved(effect: Posting[], proposalId: string): void;
}

export interface Run {
  id: string;
  by: Who;
  isFile?: true;
  /** When it was uploaded, if its file lists all that had happened by then and has not been discarded. */
  wholeAt?: number;
  /** The payment of which its file states money that the last statement will only leave out, until it is discarded. */
  invents?: string;
}

export class World {
  readonly accounts = new Accounts();
  readonly events: Event[];
  readonly provider: Provider;
  readonly as: Record<Who | "admin", Client>;
  /** The pages that people have open, by the step that will act on each. */
  readonly pages = new Map<object, unknown>();
  /** Those that were not seen to be approved or declined. */
  readonly proposals = new Set<Proposal>();
  readonly runs: Run[] = [];
  /** What the app acknowledged, in order. */
  readonly heard: Message[] = [];
  /** The calls made so far, and notes between them. */
  readonly trace: (Exchange | string)[] = [];
  /** What took effect, by action. */
  readonly done: string[] = [];
  wasRemapped = false;
  tick = -1;
  /** The action of the step in hand. */
  action = "";

  constructor(
    readonly installation: Installation,
    /** Sets its source, references and wallets apart from those of the other histories in the installation. */
    readonly slug: string,
    readonly truth: Truth,
    /** Where its provider's API is. */
    readonly outsideUrl: string,
  ) {
    const client = (key: string) => connect(installation.server, key, (exchange) => this.trace.push(exchange));
    const { admin, first, second } = installation.keys;
    this.as = { admin: client(admin), first: client(first), second: client(second) };
    this.events = eventsOf(truth);
    this.provider = PROVIDERS[truth.provider];
  }

  idOf(name: string): string {
    return this.provider.idOf?.(name) ?? name;
  }

  reference(name: string | undefined): string | undefined {
    return name && `${this.slug}-${name}`;
  }

  /** The reference that a payment's notifications give. */
  orderOf({ invoice, name }: Payment): string | undefined {
    return this.reference(invoice ?? name);
  }

  /** The invoice that has this name's reference now, or had it last. */
  invoice(name: string | undefined) {
    return this.accounts.invoices.findLast((invoice) => invoice.name === name);
  }

  wallet(name: string | undefined) {
    return this.accounts.wallets.find((wallet) => wallet.name === name);
  }
}
