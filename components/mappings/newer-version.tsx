import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Table } from "@/components/ui/table";
import type { Draft } from "./draft";
import type { Version } from "./version-list";

interface Difference {
  path: string;
  theirs: unknown;
  yours: unknown;
}

const isNested = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function differences(theirs: unknown, yours: unknown, path: string[] = []): Difference[] {
  if (!isNested(theirs) || !isNested(yours)) return theirs === yours ? [] : [{ path: path.join("."), theirs, yours }];
  return Object.keys({ ...theirs, ...yours }).flatMap((name) =>
    differences(theirs[name], yours[name], [...path, name]),
  );
}

const spell = (value: unknown) => <code className="wrap-anywhere">{JSON.stringify(value) ?? "Not set"}</code>;

interface NewerVersionProps {
  current: Version;
  draft: Draft;
  onOpen: () => void;
  onKeep: () => void;
}

/** Someone else has saved the mapping since this draft was begun. */
export function NewerVersion({ current, draft, onOpen, onKeep }: NewerVersionProps) {
  return (
    <>
      <Banner
        tone="warning"
        role="status"
        title={`Version ${current.version} was saved while you were editing`}
        action={
          <>
            <Button onClick={onOpen}>Open theirs</Button>
            <Button onClick={onKeep}>Go on with mine</Button>
          </>
        }
      >
        Choose before you save. If you go on with yours, saving it replaces their values below.
      </Banner>
      <Table
        label="Differences from the version in use"
        rows={differences(current.mapping, draft)}
        columns={[
          { header: "Setting", cell: ({ path }) => <code className="wrap-anywhere">{path}</code> },
          { header: "Theirs", cell: ({ theirs }) => spell(theirs) },
          { header: "Yours", cell: ({ yours }) => spell(yours) },
        ]}
      />
    </>
  );
}
