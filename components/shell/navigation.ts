import {
  Banknote,
  BookOpen,
  Braces,
  CalendarCheck,
  CircleAlert,
  CreditCard,
  FileStack,
  FileText,
  GitCompareArrows,
  House,
  Inbox,
  Landmark,
  ListChecks,
  Plug,
  RotateCcw,
  Scale,
  ScrollText,
  Send,
  Settings,
  ShieldCheck,
  ShieldX,
  Undo2,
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
  /** Of its own tab, if that is not `label`. */
  tabLabel?: string;
  /** Pages that share its place in the menu, as tabs. */
  beside?: Destination[];
  /** The first segments of other addresses that belong to it. */
  holds?: string[];
}

export const NAVIGATION: { title?: string; destinations: Destination[] }[] = [
  { destinations: [{ label: "Home", href: "/", icon: House, key: "h" }] },
  {
    title: "Support",
    destinations: [
      {
        label: "Payments",
        href: "/payments",
        icon: CreditCard,
        key: "p",
        holds: ["/customers"],
        beside: [
          { label: "Refunds", href: "/refunds", icon: Undo2, key: "t" },
          { label: "Disputes", href: "/disputes", icon: Scale, key: "q" },
        ],
      },
      { label: "Invoices", href: "/invoices", icon: FileText, key: "v" },
      { label: "Wallets", href: "/wallets", icon: Wallet, key: "w" },
      { label: "Exceptions", href: "/exceptions", icon: CircleAlert, key: "e" },
      {
        label: "Inbox",
        href: "/inbox",
        icon: Inbox,
        key: "i",
        beside: [
          { label: "Rejections", href: "/rejections", icon: ShieldX, key: "x" },
          { label: "Replays", href: "/replays", icon: RotateCcw, key: "y" },
        ],
      },
      { label: "Messages", href: "/messages", icon: Send, key: "m" },
    ],
  },
  {
    title: "Finance",
    destinations: [
      { label: "Approvals", href: "/approvals", icon: UserCheck, key: "a", holds: ["/decisions"] },
      { label: "Reconciliations", href: "/reconciliations", icon: GitCompareArrows, key: "r", holds: ["/gaps"] },
      {
        label: "Bank",
        tabLabel: "Cash",
        href: "/bank",
        icon: Landmark,
        key: "b",
        beside: [
          { label: "Payouts", href: "/bank/payouts", icon: Banknote, key: "o" },
          { label: "Bank lines", tabLabel: "Lines", href: "/bank/lines", icon: ListChecks, key: "j" },
          { label: "Bank statements", tabLabel: "Statements", href: "/bank/statements", icon: FileStack, key: "z" },
        ],
      },
      { label: "Ledger", href: "/ledger", icon: BookOpen, key: "l" },
      { label: "Month end", href: "/month-end", icon: CalendarCheck, key: "c" },
      { label: "Proof", href: "/proof", icon: ShieldCheck, key: "f" },
    ],
  },
  {
    title: "Developers",
    destinations: [
      { label: "Sources", href: "/sources", icon: Plug, key: "s" },
      { label: "Endpoints", href: "/endpoints", icon: Webhook, key: "n" },
      { label: "API reference", href: "/reference", icon: Braces, key: "d" },
    ],
  },
  {
    title: "Admin",
    destinations: [
      { label: "Audit log", href: "/audit", icon: ScrollText, key: "u", access: "read_finance" },
      { label: "Settings", href: "/settings", icon: Settings, key: "," },
    ],
  },
];

const MENU_ITEMS = NAVIGATION.flatMap((group) => group.destinations);

export const withTabs = (item: Destination): Destination[] => [item, ...(item.beside ?? [])];

export const DESTINATIONS = MENU_ITEMS.flatMap(withTabs);

/** The item of the menu that a page belongs to. */
export function menuItemOf(pathname: string): Destination | undefined {
  const section = `/${pathname.split("/")[1] ?? ""}`;
  return MENU_ITEMS.find(
    (item) => item.holds?.includes(section) || withTabs(item).some(({ href }) => href === section),
  );
}

export const isOpenTo = (role: Role | undefined, { access }: Destination) =>
  !access || (role !== undefined && may(role, access));
