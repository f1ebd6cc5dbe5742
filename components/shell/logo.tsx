export function Logo() {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <span aria-hidden className="size-5.5 bg-[url(/icon.svg)] bg-contain" />
      Quittance
    </span>
  );
}
