import type { ReactNode } from "react";

export function AuthCard({ title, lead, children }: { title: string; lead?: ReactNode; children: ReactNode }) {
  return (
    <div className="card flex flex-col gap-5 p-6 shadow-control">
      <title>{`${title} · Quittance`}</title>
      <div>
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {lead && <p className="mt-1 text-muted wrap-anywhere">{lead}</p>}
      </div>
      {children}
    </div>
  );
}
