import {
  BookOpen,
  Braces,
  CalendarCheck,
  CircleAlert,
  CreditCard,
  FileText,
  GitCompareArrows,
  House,
  Inbox,
  Plug,
  RotateCcw,
  ScrollText,
  Send,
  Settings,
  ShieldCheck,
  ShieldX,
  UserCheck,
  Wallet,
  Webhook,
  type LucideIcon,
} from "lucide-react";
import type { Role } from "@/db/schema/people";
import { may, type Access } from "@/lib/kernel/access";

export interface Destination {
  label: string;
  href: string;
  icon: LucideIcon;
  /** The key that opens this page when pressed after `g`. */
  key: string;
  /** The sidebar hides this page from people who lack this access. */
  access?: Access;
}

export const NAVIGATION: { title?: string; destinations: Destination[] }[] = [
  { destinations: [{ label: "Home", href: "/", icon: House, key: "h" }] },
  {
    title: "Work",
    destinations: [
      { label: "Exceptions", href: "/exceptions", icon: CircleAlert, key: "e" },
      { label: "Approvals", href: "/approvals", icon: UserCheck, key: "a" },
      { label: "Inbox", href: "/inbox", icon: Inbox, key: "i" },
      { label: "Rejections", href: "/rejections", icon: ShieldX, key: "x" },
      { label: "Replays", href: "/replays", icon: RotateCcw, key: "y" },
      { label: "Messages", href: "/messages", icon: Send, key: "m" },
    ],
  },
  {
    title: "Money",
    destinations: [
      { label: "Payments", href: "/payments", icon: CreditCard, key: "p" },
      { label: "Invoices", href: "/invoices", icon: FileText, key: "v" },
      { label: "Wallets", href: "/wallets", icon: Wallet, key: "w" },
    ],
  },
  {
    title: "Books",
    destinations: [
      { label: "Reconciliations", href: "/reconciliations", icon: GitCompareArrows, key: "r" },
      { label: "Ledger", href: "/ledger", icon: BookOpen, key: "l" },
      { label: "Month end", href: "/month-end", icon: CalendarCheck, key: "c" },
      { label: "Proof", href: "/proof", icon: ShieldCheck, key: "f" },
    ],
  },
  {
    title: "Connect",
    destinations: [
      { label: "Sources", href: "/sources", icon: Plug, key: "s" },
      { label: "Endpoints", href: "/endpoints", icon: Webhook, key: "n" },
      { label: "API reference", href: "/reference", icon: Braces, key: "d" },
    ],
  },
  {
    title: "Company",
    destinations: [
      { label: "Audit log", href: "/audit", icon: ScrollText, key: "u", access: "finance" },
      { label: "Settings", href: "/settings", icon: Settings, key: "," },
    ],
  },
];

export const DESTINATIONS = NAVIGATION.flatMap((group) => group.destinations);

export const isOpenTo = (role: Role | undefined, { access }: Destination) =>
  !access || (role !== undefined && may(role, access));
