"use client";

import clsx from "clsx";
import { Download, LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import { useRef, type ComponentProps, type ReactNode } from "react";
import { usePreferences } from "./preferences";
import { Kbd, useButtonHasKey, useShortcut } from "./shortcut";

const VARIANTS = {
  primary: "bg-primary text-on-primary shadow-control hover:brightness-110",
  secondary: "border border-line-strong bg-surface text-ink shadow-control hover:bg-subtle",
  ghost: "text-muted hover:bg-subtle hover:text-ink",
  danger: "bg-destructive text-on-primary shadow-control hover:brightness-105",
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  icon?: LucideIcon;
}

function buttonClass({ variant = "secondary", size = "md" }: ButtonLook, children: ReactNode, className?: string) {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap disabled:opacity-50",
    size === "sm" ? "h-6.5 min-w-6.5 text-xs" : "h-8 min-w-8 text-sm",
    children !== undefined && (size === "sm" ? "px-2" : "px-3"),
    VARIANTS[variant],
    className,
  );
}

export type ButtonProps = ComponentProps<"button"> & ButtonLook & { pending?: boolean; shortcut?: string };

/** A button with an icon and no children is square, and needs an `aria-label`. */
export function Button({ variant, size, icon: Icon, pending, shortcut, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      aria-keyshortcuts={shortcut}
      aria-busy={pending}
      className={buttonClass({ variant, size }, children, className)}
      {...rest}
      // Not `disabled` while pending: that would drop the keyboard's focus.
      onClick={pending ? (event) => event.preventDefault() : rest.onClick}
    >
      {pending ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
      {shortcut && <ShortcutHint shortcut={shortcut} />}
    </button>
  );
}

/** Shows the key inside its button, and presses that button. */
function ShortcutHint({ shortcut }: { shortcut: string }) {
  const hint = useRef<HTMLSpanElement>(null);
  const { shortcuts } = usePreferences();
  const hasKey = useButtonHasKey();
  useShortcut(shortcut, () => hint.current?.closest("button")?.click(), hasKey);
  return (
    <span
      ref={hint}
      aria-hidden
      className={clsx("hidden uppercase", shortcuts === "on" && "md:flex", !hasKey && "invisible")}
    >
      <Kbd>{shortcut}</Kbd>
    </span>
  );
}

type ButtonLinkProps = ComponentProps<typeof Link> & ButtonLook;

export function ButtonLink({ variant, size, icon: Icon, className, children, ...rest }: ButtonLinkProps) {
  return (
    <Link className={buttonClass({ variant, size }, children, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

/** A plain link to a file that the API serves. */
export function DownloadLink({ href, children, ...look }: ButtonLook & { href: string; children: ReactNode }) {
  return (
    <a href={href} download className={buttonClass(look, children)}>
      <Download />
      {children}
    </a>
  );
}
