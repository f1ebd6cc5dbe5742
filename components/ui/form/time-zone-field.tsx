import { timeZones } from "../locale";
import { SelectField } from "./fields";

export function TimeZoneField({ name, defaultValue }: { name: string; defaultValue: string }) {
  const zones = new Set(["UTC", ...[defaultValue, ...timeZones()].sort()]);
  return (
    <SelectField
      name={name}
      label="Time zone"
      hint="The books' days and months start at midnight in this zone. It is fixed once a month is closed."
      defaultValue={defaultValue}
      options={[...zones].map((zone) => ({ value: zone, label: zone.replaceAll("_", " ") }))}
    />
  );
}
