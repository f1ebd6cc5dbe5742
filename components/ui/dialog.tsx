"use client";

import { Dialog as Base } from "@base-ui/react/dialog";
import clsx from "clsx";
import { X } from "lucide-react";
import { createContext, use, useEffect, useId, useMemo, useRef, type ReactElement, type ReactNode } from "react";
import { Button } from "./button";
import { ShortcutScope } from "./shortcut";

const CENTRED =
  "top-[min(10dvh,6rem)] left-1/2 max-h-[84dvh] w-[calc(100vw-1.5rem)] -translate-x-1/2 rounded-xl border";

const PLACEMENTS = {
  centre: `${CENTRED} max-w-lg`,
  wide: `${CENTRED} max-w-3xl`,
  right: "inset-y-0 right-0 w-full max-w-3xl border-l",
  left: "inset-y-0 left-0 w-72 border-r",
};

export interface DialogProps {
  title: string;
  description?: ReactNode;
  /** The button that opens it. Without one, pass `open` and `onOpenChange`. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  placement?: keyof typeof PLACEMENTS;
  actions?: ReactNode;
  /** Mounted only while it is open. */
  children: ReactNode;
}

interface DialogState {
  /** True once the person has closed it themselves. */
  isDismissed: () => boolean;
  noteDismissal: () => void;
  /** From now on a click outside does not close it. */
  pin: () => void;
  /** Escape does not close it, until the function that this returns is called. */
  keepOpen: () => () => void;
}

export const DialogContext = createContext<DialogState | undefined>(undefined);

/** While this is true, Escape does not close the dialog around it. Its buttons still do. */
export function useKeepOpen(isNeeded: boolean): void {
  const dialog = use(DialogContext);
  useEffect(() => (isNeeded ? dialog?.keepOpen() : undefined), [dialog, isNeeded]);
}

export function Dialog({
  title,
  description,
  trigger,
  placement = "centre",
  actions,
  children,
  ...state
}: DialogProps) {
  const id = useId();
  // A stray click must not throw away what was typed, or a secret that is shown once.
  const pinned = useRef(false);
  const dismissed = useRef(false);
  const keepers = useRef(0);
  const context = useMemo<DialogState>(
    () => ({
      isDismissed: () => dismissed.current,
      noteDismissal() {
        dismissed.current = true;
      },
      pin() {
        pinned.current = true;
      },
      keepOpen() {
        keepers.current++;
        return () => void keepers.current--;
      },
    }),
    [],
  );
  return (
    <Base.Root
      open={state.open}
      onOpenChange={(open, change) => {
        const isSecondClick = change.event instanceof MouseEvent && change.event.detail > 1;
        if (change.reason === "outside-press" && (pinned.current || isSecondClick)) return change.cancel();
        if (change.reason === "escape-key" && keepers.current > 0) return change.cancel();
        dismissed.current = !open;
        state.onOpenChange?.(open);
      }}
      onOpenChangeComplete={(open) => {
        if (open) dismissed.current = false;
        else pinned.current = false;
      }}
    >
      {trigger && <Base.Trigger render={trigger} />}
      <Base.Portal>
        <Base.Backdrop forceRender className="fixed inset-0 z-40 bg-scrim" />
        <Base.Popup
          id={id}
          onInput={({ target, currentTarget }) => {
            if (target instanceof Element && currentTarget.contains(target.closest("form"))) context.pin();
          }}
          className={clsx("fixed z-40 flex flex-col bg-surface shadow-overlay outline-none", PLACEMENTS[placement])}
        >
          <div className="flex items-start gap-3 pt-4 pr-13 pb-2 pl-5">
            <div className="min-w-0 flex-1">
              <Base.Title className="text-base font-semibold wrap-anywhere">{title}</Base.Title>
              {description && (
                <Base.Description render={<div />} className="mt-0.5 text-muted">
                  {description}
                </Base.Description>
              )}
            </div>
            {actions}
          </div>
          <div className="flex min-h-0 flex-1 flex-col gap-5 overflow-y-auto px-5 pt-2 pb-5 *:shrink-0">
            <ShortcutScope value={id}>
              <DialogContext value={context}>{children}</DialogContext>
            </ShortcutScope>
          </div>
          {/* Last in the tab order, so that opening a form puts the focus in its first field. */}
          <Base.Close
            render={
              <Button variant="ghost" size="sm" icon={X} aria-label="Close" className="absolute top-3.5 right-4" />
            }
          />
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

/** A record beside its list, which keeps its place. */
export function SidePanel({
  onClose,
  ...rest
}: Omit<DialogProps, "onOpenChange" | "placement"> & { onClose: () => void }) {
  return <Dialog placement="right" onOpenChange={(open) => open || onClose()} {...rest} />;
}
