"use client";

import { Check, Copy } from "lucide-react";
import Link from "next/link";
import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { useKeepOpen } from "./dialog";
import { useUnsaved } from "./unsaved";

const CONFIRMATION_MS = 1500;

interface CopyProps {
  value: string;
  label: string;
  onCopied?: () => void;
}

/** Copies `value`. The button is only an icon, unless `showLabel` puts its label beside it. */
export function CopyButton({ value, label, showLabel, onCopied }: CopyProps & { showLabel?: boolean }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
      onCopied?.();
      setTimeout(() => setCopied(false), CONFIRMATION_MS);
    } catch {
      toast.error("The browser refused to copy. Select the text and copy it by hand.");
    }
  }
  return (
    <Button
      size="sm"
      variant={showLabel ? "secondary" : "ghost"}
      icon={copied ? Check : Copy}
      aria-label={label}
      title={copied ? "Copied" : label}
      className="[&>svg]:size-3.5"
      onClick={() => void copy()}
    >
      {showLabel ? label : undefined}
    </Button>
  );
}

export function Id({ value, href }: { value: string | null | undefined; href?: string }) {
  if (!value) return <span className="text-muted">—</span>;
  return (
    <span className="-my-1 inline-flex max-w-full items-center gap-0.5 align-middle">
      <span className="truncate font-mono text-xs" title={value}>
        {href ? (
          <Link href={href} prefetch={false} className="link">
            {value}
          </Link>
        ) : (
          value
        )}
      </span>
      <CopyButton value={value} label={`Copy ${value}`} />
    </span>
  );
}

/** A URL, secret or command, shown whole, to be pasted somewhere else. */
export function CopyBlock({ value, label, onCopied }: CopyProps) {
  return (
    <div className="flex items-start gap-2 rounded-md border bg-canvas py-1 pr-1 pl-3">
      <code className="min-w-0 flex-1 py-1 text-xs leading-4.5 whitespace-pre-wrap wrap-anywhere">{value}</code>
      <CopyButton value={value} label={`Copy ${label}`} onCopied={onCopied} />
    </div>
  );
}

/** A secret that cannot be shown again. Until it has been copied, leaving the page asks first and Escape does nothing. */
export function ShownOnce({ value, label }: { value: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  useUnsaved(!isCopied, "This is shown only once, and you have not copied it. Leave anyway?");
  useKeepOpen(!isCopied);
  const block = useRef<HTMLDivElement>(null);
  // A second Enter then copies the secret, where on "Done" it would throw it away.
  useEffect(() => block.current?.querySelector("button")?.focus(), []);
  return (
    <div ref={block} onCopy={() => setCopied(true)}>
      <CopyBlock value={value} label={label} onCopied={() => setCopied(true)} />
    </div>
  );
}
