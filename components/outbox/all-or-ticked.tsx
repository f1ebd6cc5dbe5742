"use client";

import { useState } from "react";
import { Checkbox } from "@/components/ui/form/fields";

interface AllOrTickedProps {
  name: string;
  everyLabel: string;
  options: { value: string; label: string }[];
  chosen?: string[];
}

/** A choice between every option, later ones included, and only those that are ticked. */
export function AllOrTicked({ name, everyLabel, options, chosen = [] }: AllOrTickedProps) {
  const [every, setEvery] = useState(chosen.length === 0);
  const [ticked, setTicked] = useState(chosen);
  // What is chosen stays in the form even if the list of options has not loaded.
  const unlisted = chosen.filter((value) => !options.some((option) => option.value === value));
  const offered = [...options, ...unlisted.map((value) => ({ value, label: value }))];
  return (
    <div className="flex flex-col gap-2">
      <Checkbox
        label={everyLabel}
        checked={every}
        required={ticked.length === 0}
        onChange={(event) => setEvery(event.target.checked)}
        hint={!every && ticked.length === 0 && "Choose this, or at least one below."}
      />
      {!every && (
        <div className="grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-2 pl-6.5">
          {offered.map(({ value, label }) => (
            <Checkbox
              key={value}
              name={name}
              value={value}
              label={label}
              checked={ticked.includes(value)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, value] : ticked.filter((each) => each !== value))
              }
            />
          ))}
        </div>
      )}
    </div>
  );
}
