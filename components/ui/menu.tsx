"use client";

import { Menu as Base } from "@base-ui/react/menu";
import clsx from "clsx";
import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "./button";
import { Kbd } from "./shortcut";

export interface MenuItem {
  label: string;
  onSelect: () => void;
  icon?: LucideIcon;
  /** The menu only shows this key: bind it with `useShortcut`. */
  shortcut?: string;
  danger?: boolean;
  disabled?: boolean;
}

interface MenuProps {
  /** `false` leaves an item out. */
  items: readonly (MenuItem | false)[];
  label?: string;
  trigger?: ReactElement;
}

export function Menu({ items, label = "More actions", trigger }: MenuProps) {
  return (
    <Base.Root>
      <Base.Trigger render={trigger ?? <Button icon={Ellipsis} aria-label={label} />} />
      <Base.Portal>
        <Base.Positioner sideOffset={4} align="end" className="z-50">
          <Base.Popup className="min-w-48 rounded-lg border bg-raised p-1 shadow-overlay outline-none">
            {items
              .filter((item) => item !== false)
              .map(({ icon: Icon, ...item }) => (
                <Base.Item
                  key={item.label}
                  disabled={item.disabled}
                  onClick={item.onSelect}
                  className={clsx(
                    "flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-disabled:opacity-50 data-highlighted:bg-accent-soft",
                    item.danger && "text-danger",
                  )}
                >
                  {Icon && <Icon />}
                  <span className="flex-1">{item.label}</span>
                  {item.shortcut && <Kbd>{item.shortcut}</Kbd>}
                </Base.Item>
              ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
