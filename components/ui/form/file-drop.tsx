"use client";

import { FileUp } from "lucide-react";
import { useEffect, useRef, useState, type ComponentProps } from "react";
import { formatBytes } from "../format";
import { Field, type Labelled } from "./fields";

type FileDropProps = Labelled & ComponentProps<"input"> & { onFile?: (file: File | undefined) => void };

/** The real file input covers the box, so dropping, clicking and the keyboard are all the browser's own. */
export function FileDrop({ label, hint, onFile, ...input }: FileDropProps) {
  const [file, setFile] = useState<File>();
  const element = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const form = element.current?.form;
    const forget = () => setFile(undefined);
    form?.addEventListener("reset", forget);
    return () => form?.removeEventListener("reset", forget);
  }, []);
  return (
    <Field label={label} hint={hint} name={input.name}>
      {(control) => (
        <div className="relative flex items-center justify-center gap-2 rounded-lg border border-dashed border-line-strong bg-canvas px-4 py-6 text-muted outline-accent hover:border-accent has-focus-visible:outline-2">
          <FileUp />
          <span className="truncate">
            {file ? `${file.name} (${formatBytes(file.size)})` : "Drop a file here, or choose one"}
          </span>
          <input
            ref={element}
            type="file"
            className="absolute inset-0 size-full cursor-pointer opacity-0"
            onChange={(event) => {
              setFile(event.target.files?.[0]);
              onFile?.(event.target.files?.[0]);
            }}
            {...control}
            {...input}
          />
        </div>
      )}
    </Field>
  );
}
