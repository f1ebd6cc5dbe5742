/** Header names are in lower case. */
export type Headers = Record<string, string | undefined>;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}
