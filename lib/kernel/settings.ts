import path from "node:path";
import { z } from "zod";

const MIN_KEY_LENGTH = 32;

const key = z.string().min(MIN_KEY_LENGTH, `must be at least ${MIN_KEY_LENGTH} characters`);

function wholeNumber(min: number, max: number) {
  const rule = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(rule).int(rule).min(min, rule).max(max, rule);
}

const origin = z
  .url({ protocol: /^https?$/, error: "must be an address such as https://pay.example.com", abort: true })
  .refine((text) => new URL(text).href === `${new URL(text).origin}/`, "must have no path, query or credentials")
  .transform((text) => new URL(text).origin);

const HOST_ALONE = /^([\w.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/;

const hostList = z
  .string()
  .transform((text) =>
    text
      .split(",")
      .map((host) => host.trim().toLowerCase())
      .filter(Boolean),
  )
  .refine(
    (hosts) => hosts.every((host) => HOST_ALONE.test(host)),
    "must be host names or addresses between commas, with no scheme, port, range or wildcard",
  );

const variables = z.object({
  HOST: z.string().default("127.0.0.1"),
  PORT: wholeNumber(1, 65_535).default(3000),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must be an address such as postgres://user:password@host:5432/database")
    .optional(),
  QUITTANCE_PUBLIC_URL: origin.optional(),
  QUITTANCE_TRUSTED_PROXIES: wholeNumber(0, 10).default(0),
  QUITTANCE_DATA_DIR: z.string().default(".quittance"),
  QUITTANCE_BACKUP_DIR: z.string().optional(),
  QUITTANCE_SECRET_KEY: key.optional(),
  QUITTANCE_ADMIN_EMAIL: z.email("must be an email address").optional(),
  QUITTANCE_ADMIN_KEY: key.optional(),
  QUITTANCE_WORKER: z.enum(["on", "off"], "must be on or off").default("on"),
  QUITTANCE_PRIVATE_HOSTS: hostList.default([]),
  QUITTANCE_POOL_SIZE: wholeNumber(1, 200).default(10),
  QUITTANCE_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"], "must be debug, info, warn, error or silent")
    .default("info"),
});

export type Environment = Record<string, string | undefined>;

/** The settings as given, before the launcher has supplied a private cluster and its key. */
export type LaunchSettings = ReturnType<typeof loadLaunchSettings>;

export type Settings = LaunchSettings & { databaseUrl: string; secretKey: string };

export class SettingsError extends Error {}

export function loadLaunchSettings(env: Environment) {
  // Compose files and hosting panels pass an unset variable as an empty one.
  const parsed = variables.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value !== "")));
  if (!parsed.success) {
    throw new SettingsError(parsed.error.issues.map((issue) => `${issue.path.join(".")} ${issue.message}.`).join("\n"));
  }
  const given = parsed.data;
  if (given.QUITTANCE_ADMIN_KEY && !given.QUITTANCE_ADMIN_EMAIL) {
    throw new SettingsError("QUITTANCE_ADMIN_KEY needs QUITTANCE_ADMIN_EMAIL, the person whose key it is.");
  }
  return {
    host: given.HOST,
    port: given.PORT,
    /** An origin, with no trailing slash. */
    publicUrl: given.QUITTANCE_PUBLIC_URL ?? localUrl(given.HOST, given.PORT),
    /** How many proxies stand in front, each of which appends to X-Forwarded-For. */
    trustedProxies: given.QUITTANCE_TRUSTED_PROXIES,
    databaseUrl: given.DATABASE_URL,
    secretKey: given.QUITTANCE_SECRET_KEY,
    dataDir: path.resolve(/* turbopackIgnore: true */ given.QUITTANCE_DATA_DIR),
    backupDir: path.resolve(
      /* turbopackIgnore: true */ given.QUITTANCE_BACKUP_DIR ?? `${given.QUITTANCE_DATA_DIR}/backups`,
    ),
    adminEmail: given.QUITTANCE_ADMIN_EMAIL,
    adminKey: given.QUITTANCE_ADMIN_KEY,
    worker: given.QUITTANCE_WORKER === "on",
    privateHosts: given.QUITTANCE_PRIVATE_HOSTS,
    poolSize: given.QUITTANCE_POOL_SIZE,
    logLevel: given.QUITTANCE_LOG_LEVEL,
  };
}

export function loadSettings(env: Environment): Settings {
  const { databaseUrl, secretKey, ...rest } = loadLaunchSettings(env);
  if (!databaseUrl) throw new SettingsError("DATABASE_URL is required when Quittance does not run its own database.");
  if (!secretKey) {
    throw new SettingsError("QUITTANCE_SECRET_KEY is required with DATABASE_URL. Make one: openssl rand -hex 32");
  }
  return { ...rest, databaseUrl, secretKey };
}

function localUrl(host: string, port: number): string {
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`).origin;
}
